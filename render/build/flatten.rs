//! Does four things to naga's SPIR-V that WGSL cannot ask for.
//!
//! - It inlines every call, since Qualcomm's compiler is known to crash on some. A function may return only at its end.
//! - The private variable `traits` becomes specialisation constant 0.
//! - Arithmetic in a function whose name ends in `_half` may be done in half precision.
//! - A sample mask becomes an array, as Vulkan requires.

use std::collections::HashMap;

use spirv::{BuiltIn, Decoration, Op, StorageClass};

const HEADER_WORDS: usize = 5;
/// The word of the header that no id reaches.
const BOUND: usize = 3;

#[derive(Clone)]
struct Instruction {
    op: Op,
    words: Vec<u32>,
}

impl Instruction {
    fn new(op: Op, words: &[u32]) -> Instruction {
        Instruction { op, words: words.to_vec() }
    }

    /// The id that an instruction inside a function defines.
    fn result(&self) -> Option<u32> {
        match self.op {
            Op::Label => Some(self.words[0]),
            Op::Store | Op::AtomicStore | Op::SelectionMerge | Op::LoopMerge | Op::Switch | Op::Kill => None,
            Op::Branch | Op::BranchConditional | Op::Return | Op::ReturnValue | Op::Unreachable => None,
            _ => Some(self.words[1]),
        }
    }

    /// Whether a word of an instruction inside a function is an id, and not a plain number.
    fn has_id_at(&self, index: usize) -> bool {
        match self.op {
            Op::SelectionMerge => index < 1,
            Op::LoopMerge | Op::Store => index < 2,
            Op::CompositeExtract | Op::Load | Op::ArrayLength => index < 3,
            Op::CompositeInsert | Op::VectorShuffle => index < 4,
            Op::Switch => index < 2 || index % 2 == 1,
            Op::Variable => index != 2,
            Op::ExtInst => index != 3,
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch => index != 4,
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => index != 5,
            _ => true,
        }
    }

    fn is_arithmetic(&self) -> bool {
        matches!(self.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::Dot | Op::ExtInst)
    }
}

struct Inliner<'a> {
    /// Each from its `OpFunction` up to its `OpFunctionEnd`.
    functions: HashMap<u32, &'a [Instruction]>,
    names: &'a HashMap<u32, String>,
    bound: u32,
    variables: Vec<Instruction>,
    body: Vec<Instruction>,
    relaxed: Vec<u32>,
}

impl Inliner<'_> {
    /// Adds one instruction or, for a call, a copy of the function.
    fn add(&mut self, instruction: Instruction) -> Result<(), String> {
        match (instruction.op, &instruction.words[..]) {
            (Op::FunctionCall, &[kind, result, function, ref arguments @ ..]) => {
                return self.call(function, arguments, [kind, result]);
            }
            // Variables must all open the function, so a first value is stored where the variable was declared.
            (Op::Variable, &[kind, id, class, ref first @ ..]) => {
                self.variables.push(Instruction::new(Op::Variable, &[kind, id, class]));
                self.body.extend(first.iter().map(|&value| Instruction::new(Op::Store, &[id, value])));
            }
            (Op::Phi, _) => return Err("splitting a block would break a phi".into()),
            _ => self.body.push(instruction),
        }
        Ok(())
    }

    fn call(&mut self, function: u32, arguments: &[u32], [kind, result]: [u32; 2]) -> Result<(), String> {
        let name = self.names.get(&function).map_or("", String::as_str);
        let (parameters, blocks) = self.functions[&function][1..].split_at(arguments.len());
        let mut ids: HashMap<u32, u32> =
            parameters.iter().map(|it| it.words[1]).zip(arguments.iter().copied()).collect();
        for id in blocks.iter().filter_map(Instruction::result) {
            ids.insert(id, self.bound);
            self.bound += 1;
        }
        // Its first block continues the caller's, and the caller continues its last.
        for (place, original) in blocks.iter().enumerate().skip(1) {
            let mut copy = original.clone();
            for (_, word) in copy.words.iter_mut().enumerate().filter(|&(index, _)| original.has_id_at(index)) {
                *word = *ids.get(word).unwrap_or(word);
            }
            if name.ends_with("_half") && copy.is_arithmetic() {
                self.relaxed.push(copy.words[1]);
            }
            match copy.op {
                Op::Return | Op::ReturnValue if place + 1 < blocks.len() => {
                    return Err(format!("{name} returns before its end, so it cannot be inlined"));
                }
                Op::Return => {}
                Op::ReturnValue => self.body.push(Instruction::new(Op::CopyObject, &[kind, result, copy.words[0]])),
                _ => self.add(copy)?,
            }
        }
        Ok(())
    }
}

/// `words` is a module with one entry point and with names.
pub fn flatten(words: &[u32]) -> Result<Vec<u32>, String> {
    let all = parse(&words[HEADER_WORDS..])?;
    let named = all.iter().filter(|it| it.op == Op::Name);
    let names: HashMap<u32, String> = named.map(|it| (it.words[0], text(&it.words[1..]))).collect();
    let find = |op: Op| all.iter().position(|it| it.op == op).ok_or(format!("a shader has no {op:?}"));
    let (globals, functions) = all.split_at(find(Op::Function)?);
    let functions = functions.split(|it| it.op == Op::FunctionEnd).filter(|function| !function.is_empty());
    let functions: HashMap<_, _> = functions.map(|function| (function[0].words[1], function)).collect();
    let (opening, entry) = functions[&all[find(Op::EntryPoint)?].words[1]].split_at(2);

    let (variables, body, relaxed) = Default::default();
    let mut inliner = Inliner { functions, names: &names, bound: words[BOUND], variables, body, relaxed };
    entry.iter().try_for_each(|instruction| inliner.add(instruction.clone()))?;
    let Inliner { mut bound, variables, mut body, relaxed, .. } = inliner;

    let is_debug = |op: Op| matches!(op, Op::Name | Op::MemberName | Op::Source);
    let mut globals: Vec<_> = globals.iter().filter(|it| !is_debug(it.op)).cloned().collect();
    let relax = |&id: &u32| Instruction::new(Op::Decorate, &[id, Decoration::RelaxedPrecision as u32]);
    let mut decorations: Vec<_> = relaxed.iter().map(relax).collect();
    let is_traits =
        |it: &Instruction| it.op == Op::Variable && names.get(&it.words[1]).is_some_and(|it| it == "traits");
    if let Some(variable) = globals.iter_mut().find(|it| is_traits(it)) {
        let id = variable.words[1];
        for load in body.iter_mut().filter(|it| it.op == Op::Load && it.words[2] == id) {
            load.op = Op::CopyObject;
            *variable = Instruction::new(Op::SpecConstant, &[load.words[0], id, 0]);
        }
        if variable.op == Op::SpecConstant {
            decorations.push(Instruction::new(Op::Decorate, &[id, Decoration::SpecId as u32, 0]));
        }
    }
    wrap_sample_mask(&mut globals, &mut body, &mut bound);
    let at = globals.iter().position(|it| it.op == Op::Decorate).ok_or("a shader has no inputs")?;
    globals.splice(at..at, decorations);

    let mut out = words[..HEADER_WORDS].to_vec();
    out[BOUND] = bound;
    let end = [Instruction::new(Op::FunctionEnd, &[])];
    for Instruction { op, words } in [&globals[..], opening, &variables, &body, &end].into_iter().flatten() {
        out.push((words.len() as u32 + 1) << 16 | *op as u32);
        out.extend(words);
    }
    Ok(out)
}

fn wrap_sample_mask(globals: &mut Vec<Instruction>, body: &mut Vec<Instruction>, bound: &mut u32) -> Option<()> {
    let marking = [Decoration::BuiltIn as u32, BuiltIn::SampleMask as u32];
    let mask = globals.iter().find(|it| it.op == Op::Decorate && it.words[1..] == marking)?.words[0];
    let declared = globals.iter().position(|it| it.op == Op::Variable && it.words[1] == mask)?;
    let to_word = globals[declared].words[0];
    let word = globals.iter().find(|it| it.op == Op::TypePointer && it.words[0] == to_word)?.words[2];
    let stored = body.iter().position(|it| it.op == Op::Store && it.words[0] == mask)?;
    let [zero, one, array, to_array, element] = [0, 1, 2, 3, 4].map(|nth| *bound + nth);
    *bound += 5;
    let output = StorageClass::Output as u32;
    let wrapped = [
        Instruction::new(Op::Constant, &[word, zero, 0]),
        Instruction::new(Op::Constant, &[word, one, 1]),
        Instruction::new(Op::TypeArray, &[array, word, one]),
        Instruction::new(Op::TypePointer, &[to_array, output, array]),
        Instruction::new(Op::Variable, &[to_array, mask, output]),
    ];
    globals.splice(declared..=declared, wrapped);
    body[stored].words[0] = element;
    body.insert(stored, Instruction::new(Op::AccessChain, &[to_word, element, mask, zero]));
    Some(())
}

fn parse(mut words: &[u32]) -> Result<Vec<Instruction>, String> {
    let mut instructions = Vec::new();
    while let Some(&first) = words.first() {
        let (own, rest) = words.split_at((first >> 16) as usize);
        instructions.push(Instruction::new(Op::from_u32(first & 0xffff).ok_or("an unknown opcode")?, &own[1..]));
        words = rest;
    }
    Ok(instructions)
}

fn text(words: &[u32]) -> String {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).map(char::from).collect()
}
