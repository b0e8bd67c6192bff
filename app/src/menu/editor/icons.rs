//! The icons that only the editor has.

use crate::menu::kit::icons::Icon;
use crate::menu::kit::icons::Mark::{Arc, Dot, Line};

pub const POLISH: Icon = &[Line(&[10., 4., 12., 11., 19., 13., 12., 15., 10., 22., 8., 15., 1., 13., 8., 11., 10., 4.]), Line(&[19., 2., 19., 8.]), Line(&[16., 5., 22., 5.])];
pub const FIND_LOOP: Icon = &[Arc([10., 10., 6.5, -20., 290.]), Line(&[9.5, 0.8, 13., 4., 9.5, 6.8]), Line(&[15., 15., 21., 21.])];
pub const UPPER_BODY: Icon = &[Dot([12., 5., 2.8]), Line(&[3., 6., 6., 12., 12., 11., 18., 12., 21., 6.]), Line(&[12., 11., 12., 20.]), Line(&[7., 20., 17., 20.])];
pub const PENCIL: Icon = &[Line(&[4., 20., 5., 15., 16., 4., 20., 8., 9., 19., 4., 20.]), Line(&[13.5, 6.5, 17.5, 10.5])];
pub const ERASE: Icon = &[Line(&[21., 12., 21., 19., 8., 19., 2., 12., 8., 5., 21., 5., 21., 12.]), Line(&[11., 9., 17., 15.]), Line(&[17., 9., 11., 15.])];
