//! The panel that hangs in the stage: the menu with its pointer, or while that is closed the notices.

use anyhow::Result;
use echoform_assets::{Rigid, Side};
use echoform_render::{DrawList, Renderer};
use egui::{Event, PointerButton, Pos2, RawInput, Rect};
use glam::{Vec2, Vec4};

use super::controls::Orders;
use super::placement::{Hit, PANEL_WIDTH_M, Placement, WRIST_WIDTH_M};
use crate::menu::{self, Furniture, Hud, Menu, Slate, Surface};
use crate::session::{Session, View};

const SIZE_M: Vec2 = Vec2::new(PANEL_WIDTH_M, PANEL_WIDTH_M * menu::SIZE.y / menu::SIZE.x);
/// A little finer than a Quest 3 resolves at the menu's distance.
const PIXELS_PER_POINT: f32 = 1.5;
/// Takes the tremor out of a held ray.
const POINTER_LAG_S: f32 = 0.04;
const IDLE_RAY_M: f32 = 0.35;
const RAY_COLOUR: Vec4 = Vec4::new(0.35, 0.85, 1.0, 0.8);

/// Where the player is in one frame. Poses are in the stage.
pub(super) struct Stance {
    pub world_from_stage: Rigid,
    pub head: Rigid,
    pub rays: [Option<Rigid>; 2],
    pub dt_s: f32,
}

pub(super) struct Panel {
    pub menu: Menu,
    context: egui::Context,
    placement: Placement,
    /// Where the open menu was last drawn.
    stage_from_menu: Option<Rigid>,
    pointer: Option<Pos2>,
    pointing: Option<Side>,
    clicking: bool,
    time_s: f64,
    slate: Slate,
}

impl Panel {
    pub fn new(furniture: &Furniture) -> Panel {
        Panel {
            menu: Menu::new(furniture),
            context: egui::Context::default(),
            placement: Placement::default(),
            stage_from_menu: None,
            pointer: None,
            pointing: None,
            clicking: false,
            time_s: 0.0,
            slate: Slate::new(),
        }
    }

    /// The same panel, closed and with no textures.
    pub fn afresh(&self) -> Panel {
        Panel::new(self.menu.furniture())
    }

    pub fn toggle_menu(&mut self) {
        self.menu.set_open(!self.menu.is_open());
    }

    pub fn bring_in_front(&mut self) {
        self.placement.reset();
    }

    pub fn is_clicking(&self) -> bool {
        self.clicking
    }

    fn hit(&self, ray: Option<Rigid>) -> Option<Hit> {
        Hit::find(ray?, self.stage_from_menu?, SIZE_M)
    }

    /// Which of the hands' rays are on the open menu.
    pub fn is_under(&self, rays: [Option<Rigid>; 2]) -> [bool; 2] {
        rays.map(|ray| self.hit(ray).is_some_and(|hit| hit.is_on_panel()))
    }

    pub fn show(
        &mut self,
        session: &mut Session,
        stance: &Stance,
        orders: &Orders,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> Result<()> {
        self.time_s += f64::from(stance.dt_s);
        let is_menu = self.menu.is_open();
        let stage_from_panel = self.placement.update(stance.head, is_menu, stance.dt_s);
        let was_menu = std::mem::replace(&mut self.stage_from_menu, is_menu.then_some(stage_from_panel)).is_some();
        list.panel.world_from_panel = stance.world_from_stage * stage_from_panel;
        (list.panel.size_m, list.panel.pixels_per_point) = (SIZE_M, PIXELS_PER_POINT);

        // One more pass after it has closed tells egui that the pointer has gone.
        if is_menu || was_menu {
            self.show_menu(session, stance, orders, renderer, list)?;
        }
        if is_menu {
            self.draw_rays(stance, orders, stage_from_panel, list);
        } else {
            self.show_hud(session.view(), stance, renderer, list)?;
        }
        Ok(())
    }

    /// A game's own rows are on the wrist of the hand that walks, so that they are never in the way of a fight.
    fn show_hud(
        &mut self,
        view: View<'_>,
        stance: &Stance,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> echoform_render::Result<()> {
        let mut hud = self.menu.hud(view);
        if let Some(wrist) = view.tracking.wrists[usize::from(view.settings.left_handed)].filter(|_| !hud.is_empty()) {
            match self.placement.over_wrist(stance.head, wrist.position) {
                Some(stage_from_panel) => {
                    list.panel.world_from_panel = stance.world_from_stage * stage_from_panel;
                    list.panel.size_m = SIZE_M * (WRIST_WIDTH_M / PANEL_WIDTH_M);
                }
                None => hud = Hud::EMPTY,
            }
        }
        self.slate.begin(menu::SIZE, PIXELS_PER_POINT);
        hud.show(&self.slate, view, Surface::Panel);
        self.slate.paint(renderer, &mut list.panel.ui)
    }

    fn show_menu(
        &mut self,
        session: &mut Session,
        stance: &Stance,
        orders: &Orders,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> echoform_render::Result<()> {
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, menu::SIZE)),
            time: Some(self.time_s),
            events: self.point(stance, orders),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(PIXELS_PER_POINT);
        let (mut output, requests) = self.menu.run(&self.context, input, session.view(), Surface::Panel);
        requests.into_iter().for_each(|request| session.obey(request));
        menu::paint(&self.context, &mut output, renderer, &mut list.panel.ui)
    }

    /// Moves the pointer, and gives what a mouse would have said.
    fn point(&mut self, stance: &Stance, orders: &Orders) -> Vec<Event> {
        let hit = orders.pointing.and_then(|side| self.hit(stance.rays[side as usize]));
        let aimed = hit.map(|hit| Pos2::new(hit.place.x * menu::SIZE.x, hit.place.y * menu::SIZE.y));
        // The other hand takes over by clicking, and its click must land where it points.
        let is_same_hand = std::mem::replace(&mut self.pointing, orders.pointing) == orders.pointing;
        let share = if is_same_hand { 1.0 - (-stance.dt_s / POINTER_LAG_S).exp() } else { 1.0 };
        let before = self.pointer;
        self.pointer = aimed.map(|aimed| before.unwrap_or(aimed).lerp(aimed, share));
        let was_clicking = std::mem::replace(&mut self.clicking, orders.clicking && aimed.is_some());

        let mut events = Vec::from_iter(self.pointer.map(Event::PointerMoved));
        if was_clicking != self.clicking {
            let (button, modifiers) = (PointerButton::Primary, egui::Modifiers::NONE);
            let at = |pos| Event::PointerButton { pos, button, pressed: self.clicking, modifiers };
            events.push(self.pointer.map_or(menu::LET_GO, at));
        }
        if before.is_some() && self.pointer.is_none() {
            events.push(Event::PointerGone);
        }
        events
    }

    fn draw_rays(&self, stance: &Stance, orders: &Orders, stage_from_panel: Rigid, list: &mut DrawList) {
        for (side, ray) in stance.rays.iter().enumerate().filter_map(|(side, ray)| Some((side, (*ray)?))) {
            let ray = stance.world_from_stage * ray;
            let Some(pointer) = self.pointer.filter(|_| orders.pointing.is_some_and(|it| it as usize == side)) else {
                list.on_top.line(
                    ray.position,
                    ray.position + ray.forward() * IDLE_RAY_M,
                    0.002,
                    RAY_COLOUR.with_w(0.3),
                );
                continue;
            };
            let on_panel = Vec2::new(pointer.x / menu::SIZE.x - 0.5, 0.5 - pointer.y / menu::SIZE.y) * SIZE_M;
            let tip = (stance.world_from_stage * stage_from_panel).transform_point(on_panel.extend(0.0));
            list.on_top.line(ray.position, tip, 0.003, RAY_COLOUR);
            list.on_top.dot(tip, if self.clicking { 0.006 } else { 0.009 }, Vec4::ONE);
        }
    }
}
