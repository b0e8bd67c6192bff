//! Blend trees, which turn parameters into a flat list of weighted clips. No pose is touched here.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::state::Values;

/// The most clips that one state can play at once. Loading refuses a tree that could need more.
pub(super) const MAX_LEAVES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    Constant(f32),
    Parameter(usize),
}

impl Input {
    pub fn get(self, values: &Values) -> f32 {
        match self {
            Input::Constant(value) => value,
            Input::Parameter(index) => values[index],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// An index into the graph's playables.
    Clip(u16),
    Tracked,
    Below,
}

#[derive(Debug)]
pub(super) enum Node {
    Leaf {
        source: Source,
        clock: u8,
        duration_s: f32,
    },
    /// Points in rising order. A lerp is one with points at 0 and 1.
    Line {
        by: Input,
        points: Vec<(f32, Node)>,
    },
    Additive {
        base: Box<Node>,
        add: Box<Node>,
        weight: Input,
    },
    /// Gaits from slow to fast, each with its strides in clockwise order.
    Directional {
        right: Input,
        forward: Input,
        idle: Box<Node>,
        gaits: Vec<Vec<Stride>>,
        clock: u8,
    },
}

/// One cycle of a gait in one direction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub clip: u16,
    /// The ground covered, to the right and forward.
    pub travel: Vec2,
    pub duration_s: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub source: Source,
    pub clock: u8,
    /// Whether it is added after the others are blended. Those others' weights sum to one.
    pub additive: bool,
    pub weight: f32,
    /// How long it would like a pass to take; zero if it has no length.
    pub duration_s: f32,
}

/// What a state plays for one set of parameters. No leaf has zero weight.
#[derive(Default)]
pub(super) struct Mix {
    pub leaves: ArrayVec<Leaf, MAX_LEAVES>,
}

impl Mix {
    /// Adds the leaves of a tree that counts for `weight`.
    pub fn visit(&mut self, node: &Node, values: &Values, weight: f32, additive: bool) {
        if weight <= 0.0 {
            return;
        }
        match node {
            &Node::Leaf { source, clock, duration_s } => {
                self.push(Leaf { source, clock, additive, weight, duration_s });
            }
            Node::Line { by, points } => {
                let at = by.get(values);
                let next = points.partition_point(|point| point.0 <= at);
                let (before, after) = (&points[next.saturating_sub(1)], &points[next.min(points.len() - 1)]);
                let fraction = if after.0 > before.0 { (at - before.0) / (after.0 - before.0) } else { 0.0 };
                self.visit(&before.1, values, weight * (1.0 - fraction), additive);
                self.visit(&after.1, values, weight * fraction, additive);
            }
            Node::Additive { base, add, weight: amount } => {
                self.visit(base, values, weight, additive);
                self.visit(add, values, weight * amount.get(values).clamp(0.0, 1.0), true);
            }
            Node::Directional { right, forward, idle, gaits, clock } => {
                let (strides, duration_s) = stride(gaits, Vec2::new(right.get(values), forward.get(values)));
                let mut standing = 1.0;
                for (clip, share) in strides {
                    let (source, clock) = (Source::Clip(clip), *clock);
                    self.push(Leaf { source, clock, additive, weight: weight * share, duration_s });
                    standing -= share;
                }
                if standing > 1e-5 {
                    self.visit(idle, values, weight * standing, additive);
                }
            }
        }
    }

    fn push(&mut self, leaf: Leaf) {
        if leaf.weight > 0.0 {
            self.leaves.push(leaf);
        }
    }
}

/// A gait's two strides either side of a direction, weighted so that together they travel exactly along it.
#[derive(Clone, Copy)]
struct Heading {
    clips: [(u16, f32); 2],
    length: f32,
    duration_s: f32,
}

impl Heading {
    fn new(gait: &[Stride], direction: Vec2) -> Heading {
        let mut pairs = gait.iter().zip(gait.iter().cycle().skip(1));
        let between =
            |(a, b): &(&Stride, &Stride)| direction.perp_dot(a.travel) >= 0.0 && b.travel.perp_dot(direction) > 0.0;
        let (a, b) = pairs.find(between).unwrap_or((&gait[0], &gait[1]));
        let (for_a, for_b) = (b.travel.perp_dot(direction), direction.perp_dot(a.travel));
        let share = for_b / (for_a + for_b);
        Heading {
            clips: [(a.clip, 1.0 - share), (b.clip, share)],
            length: a.travel.lerp(b.travel, share).length(),
            duration_s: a.duration_s + (b.duration_s - a.duration_s) * share,
        }
    }

    fn speed(&self) -> f32 {
        self.length / self.duration_s
    }
}

/// The clips for a velocity with their shares, of which idling takes the rest, and the length of a cycle at which
/// the blended stride covers exactly that much ground.
fn stride(gaits: &[Vec<Stride>], velocity: Vec2) -> ([(u16, f32); 4], f32) {
    let speed = velocity.length();
    if !(1e-3..1e9).contains(&speed) {
        return ([(0, 0.0); 4], 0.0);
    }
    let mut slow = Heading::new(&gaits[0], velocity / speed);
    let mut fast = slow;
    for gait in &gaits[1..] {
        if fast.speed() >= speed {
            break;
        }
        (slow, fast) = (fast, Heading::new(gait, velocity / speed));
    }
    let (for_slow, for_fast) = if speed >= fast.speed() {
        (0.0, 1.0)
    } else if speed > slow.speed() {
        let fraction = (speed - slow.speed()) / (fast.speed() - slow.speed());
        (1.0 - fraction, fraction)
    } else {
        // Below the slowest gait people shorten the stride and slow the cadence, here to half.
        let part = speed / slow.speed();
        (part * (2.0 - part), 0.0)
    };
    let ([a, b], [c, d]) = (slow.clips, fast.clips);
    let shares = [(a.0, a.1 * for_slow), (b.0, b.1 * for_slow), (c.0, c.1 * for_fast), (d.0, d.1 * for_fast)];
    (shares, (slow.length * for_slow + fast.length * for_fast) / speed)
}
