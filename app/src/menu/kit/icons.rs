//! Line icons on a grid of 24 by 24, which stay sharp at any size.

/// One stroke of an icon.
pub enum Mark {
    /// Through these points, as x, y, x, y...
    Line(&'static [f32]),
    /// A filled convex outline, clockwise.
    Solid(&'static [f32]),
    /// Centre, radius, and the first and last angle in degrees clockwise from the right.
    Arc([f32; 5]),
    /// Centre and radius.
    Dot([f32; 3]),
}

use Mark::{Arc, Dot, Line, Solid};

pub type Icon = &'static [Mark];

const fn ring(x: f32, y: f32, radius: f32) -> Mark {
    Arc([x, y, radius, 0., 360.])
}

pub const NONE: Icon = &[];
pub const PLAY: Icon = &[Solid(&[7., 4., 20., 12., 7., 20.])];
pub const PAUSE: Icon = &[Solid(&[6., 5., 10., 5., 10., 19., 6., 19.]), Solid(&[14., 5., 18., 5., 18., 19., 14., 19.])];
pub const STOP: Icon = &[Solid(&[6., 6., 18., 6., 18., 18., 6., 18.])];
pub const RECORD: Icon = &[ring(12., 12., 9.5), Dot([12., 12., 5.5])];
pub const STEP_BACK: Icon = &[Solid(&[18., 6., 18., 18., 9., 12.]), Line(&[6., 6., 6., 18.])];
pub const STEP_ON: Icon = &[Solid(&[6., 6., 15., 12., 6., 18.]), Line(&[18., 6., 18., 18.])];
pub const HISTORY: Icon = &[Arc([12., 12., 9., -155., 160.]), Line(&[3., 3.5, 3.6, 8.6, 8.6, 8.]), Line(&[12., 7., 12., 12., 16., 14.])];
pub const UNDO: Icon = &[Line(&[8., 4., 3., 9., 8., 14.]), Line(&[3., 9., 15., 9.]), Arc([15., 14.5, 5.5, -90., 90.]), Line(&[15., 20., 9., 20.])];
pub const ECHO: Icon = &[ring(8., 7.5, 3.5), Arc([8., 21., 6.5, 180., 360.]), Arc([9., 12., 9., -50., 25.]), Arc([9., 12., 13.5, -42., 30.])];
pub const SAVE: Icon = &[Line(&[6., 3., 18., 3., 18., 21., 12., 16., 6., 21., 6., 3., 7., 3.])];
pub const TAKE: Icon = &[Line(&[3., 5., 21., 5., 21., 19., 3., 19., 3., 5., 4., 5.]), Solid(&[10., 8.5, 16., 12., 10., 15.5])];
pub const AVATAR: Icon = &[ring(12., 7.5, 4.), Arc([12., 22., 7.5, 180., 360.])];
pub const BODY: Icon = &[Dot([12., 4., 2.4]), Line(&[4., 8., 12., 9.5, 20., 8.]), Line(&[12., 9.5, 12., 14.]), Line(&[8., 22., 12., 14., 16., 22.])];
pub const HEADSET: Icon = &[Line(&[12., 6., 20., 6., 22., 8., 22., 16., 20., 18., 15., 18., 12., 14.5, 9., 18., 4., 18., 2., 16., 2., 8., 4., 6., 12., 6.]), Dot([7.5, 11.5, 1.5]), Dot([16.5, 11.5, 1.5])];
pub const HORIZON: Icon = &[Arc([12., 15., 6., 180., 360.]), Line(&[2., 15., 22., 15.]), Line(&[7., 20., 17., 20.]), Line(&[12., 3., 12., 5.5]), Line(&[3.5, 6.5, 5.3, 8.3]), Line(&[20.5, 6.5, 18.7, 8.3])];
pub const SLIDERS: Icon = &[Line(&[3., 6., 21., 6.]), Line(&[3., 12., 21., 12.]), Line(&[3., 18., 21., 18.]), Dot([8., 6., 2.8]), Dot([16., 12., 2.8]), Dot([10., 18., 2.8])];
pub const CLOSE: Icon = &[Line(&[6., 6., 18., 18.]), Line(&[18., 6., 6., 18.])];
pub const LEFT: Icon = &[Line(&[15., 5., 8., 12., 15., 19.])];
pub const RIGHT: Icon = &[Line(&[9., 5., 16., 12., 9., 19.])];
pub const PLUS: Icon = &[Line(&[5., 12., 19., 12.]), Line(&[12., 5., 12., 19.])];
pub const MINUS: Icon = &[Line(&[5., 12., 19., 12.])];
pub const CHECK: Icon = &[Line(&[4., 12.5, 9.5, 18., 20., 6.5])];
pub const BIN: Icon = &[Line(&[4., 6.5, 20., 6.5]), Line(&[6., 6.5, 7., 21., 17., 21., 18., 6.5]), Line(&[9., 6.5, 9.5, 3., 14.5, 3., 15., 6.5])];
pub const EXPORT: Icon = &[Line(&[4., 14., 4., 21., 20., 21., 20., 14.]), Line(&[12., 16., 12., 3.]), Line(&[7., 8., 12., 3., 17., 8.])];
pub const SCISSORS: Icon = &[ring(6., 6.5, 3.), ring(6., 17.5, 3.), Line(&[8.5, 8.3, 21., 19.]), Line(&[8.5, 15.7, 21., 5.])];
pub const TRIM_START: Icon = &[Line(&[11., 4., 5., 4., 5., 20., 11., 20.]), Solid(&[12., 7.5, 19., 12., 12., 16.5])];
pub const TRIM_END: Icon = &[Line(&[13., 4., 19., 4., 19., 20., 13., 20.]), Solid(&[12., 7.5, 12., 16.5, 5., 12.])];
pub const LOOP: Icon = &[Arc([12., 12., 8., 200., 335.]), Arc([12., 12., 8., 20., 155.]), Line(&[20., 4., 19.5, 9., 14.5, 8.5]), Line(&[4., 20., 4.5, 15., 9.5, 15.5])];
pub const MIRROR: Icon = &[Line(&[12., 3., 12., 21.]), Solid(&[8.5, 6., 8.5, 18., 1.5, 18.]), Line(&[16., 17.5, 16., 8., 21.5, 17.5, 16., 17.5])];
pub const PIN: Icon = &[Arc([12., 9.5, 6.5, 145., 395.]), Line(&[6.7, 13.2, 12., 21., 17.3, 13.2]), Dot([12., 9.5, 2.2])];
pub const PATH: Icon = &[Dot([4.5, 19., 2.5]), Line(&[4.5, 19., 9., 11., 14., 15., 20., 5.]), Line(&[15., 5.5, 20., 4.5, 21., 9.5])];
pub const MARKER: Icon = &[Solid(&[12., 4., 20., 12., 12., 20., 4., 12.])];
pub const ZOOM: Icon = &[ring(10., 10., 6.5), Line(&[15., 15., 21., 21.])];
pub const GAUGE: Icon = &[Arc([12., 14., 9.5, 150., 390.]), Line(&[12., 14., 16.5, 8.5]), Dot([12., 14., 2.])];
pub const BOLT: Icon = &[Line(&[13., 10., 20., 10., 10., 22., 11., 14., 4., 14., 14., 2., 13., 10.])];
pub const WALK: Icon = &[Dot([13.5, 4., 2.4]), Line(&[6., 12., 8., 9., 12.5, 8., 15., 12., 19., 13.]), Line(&[12.5, 8., 11., 14., 15., 17., 15., 22.]), Line(&[11., 14., 9.5, 18., 5., 21.])];
pub const POWER: Icon = &[Arc([12., 13., 8., -55., 235.]), Line(&[12., 3., 12., 12.])];
pub const WARNING: Icon = &[Line(&[12., 20., 2.5, 20., 12., 3.5, 21.5, 20., 12., 20.]), Line(&[12., 9.5, 12., 14.]), Dot([12., 16.8, 1.2])];
pub const LOGO: Icon = &[Dot([7., 12., 4.]), Arc([7., 12., 9., -55., 55.]), Arc([7., 12., 14., -45., 45.])];
