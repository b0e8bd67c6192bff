//! Changes one value of a save and keeps its syntax, which a changed byte seldom does.

use rmpv::Value;

const INTEGERS: [i64; 14] = [0, 1, 2, 3, -1, 7, 52, 255, 256, 65_535, 1 << 31, (1 << 32) - 1, 1 << 49, i64::MAX];
const FLOATS: [f32; 11] = [0.0, 1.0, -1.0, 0.5, 1e-30, 100.0, -1e4, 9e8, f32::MAX, f32::INFINITY, f32::NAN];

struct Dice(u64);

impl Dice {
    /// A number below `sides`.
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        (self.0 >> 8) as usize % sides
    }
}

/// The bytes with one value changed. Now and then, or if they are not MessagePack, it leaves them to another mutator.
pub fn mutated(mut bytes: &[u8], random: u32) -> Option<Vec<u8>> {
    let mut dice = Dice(random.into());
    let mut root = rmpv::decode::read_value(&mut bytes).ok().filter(|_| dice.roll(8) > 0)?;
    change(&mut root, &mut dice);
    Some(encoded(&[root]))
}

fn encoded(values: &[Value]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|value| rmpv::encode::write_value(&mut bytes, value).unwrap());
    bytes
}

fn change(value: &mut Value, dice: &mut Dice) {
    match value {
        _ if dice.roll(100) == 0 => *value = Value::Nil,
        Value::Array(items) if !items.is_empty() => {
            let at = dice.roll(items.len());
            match dice.roll(20) {
                0 => drop(items.remove(at)),
                1 => items.insert(at, items[at].clone()),
                2 => items.swap(0, at),
                _ => change(&mut items[at], dice),
            }
        }
        Value::Map(fields) if !fields.is_empty() => {
            // The greater of two, so that the state is chosen more often than a name, and a take's frames not always.
            let [first, second] = [(); 2].map(|()| dice.roll(fields.len()));
            let at = if size(&fields[first].1) > size(&fields[second].1) { first } else { second };
            let (key, field) = &mut fields[at];
            if key.as_str() != Some("values") || change_column(field, dice).is_none() {
                change(field, dice);
            }
        }
        Value::Boolean(flag) => *flag = !*flag,
        Value::F32(number) => *number = other_float((*number).into(), dice) as f32,
        Value::F64(number) => *number = other_float(*number, dice),
        Value::Integer(number) if dice.roll(2) == 0 => {
            *number = number.as_i64().unwrap_or(0).wrapping_add([-1, 1][dice.roll(2)]).into();
        }
        Value::Binary(bytes) if !bytes.is_empty() => {
            let at = dice.roll(bytes.len());
            bytes[at] = dice.roll(256) as u8;
        }
        Value::String(_) => *value = Value::from(["", "other"][dice.roll(2)]),
        _ => *value = Value::from(INTEGERS[dice.roll(INTEGERS.len())]),
    }
}

fn other_float(number: f64, dice: &mut Dice) -> f64 {
    match dice.roll(2) {
        0 => number * [-1.0, 0.5, 1.001, 10.0][dice.roll(4)],
        _ => FLOATS[dice.roll(FLOATS.len())].into(),
    }
}

fn size(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(size).sum::<usize>(),
        Value::Map(fields) => 1 + fields.iter().map(|(_, field)| size(field)).sum::<usize>(),
        _ => 1,
    }
}

/// A column's `values` are a list of bytes that are MessagePack again: one value for each entity.
fn change_column(column: &mut Value, dice: &mut Dice) -> Option<()> {
    let byte = |byte: &Value| u8::try_from(byte.as_u64()?).ok();
    let bytes = column.as_array()?.iter().map(byte).collect::<Option<Vec<u8>>>()?;
    let (mut rest, mut rows) = (bytes.as_slice(), Vec::new());
    while !rest.is_empty() {
        rows.push(rmpv::decode::read_value(&mut rest).ok()?);
    }
    let at = dice.roll(rows.len().max(1));
    change(rows.get_mut(at)?, dice);
    *column = Value::Array(encoded(&rows).into_iter().map(Value::from).collect());
    Some(())
}
