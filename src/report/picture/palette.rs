//! How each variable is drawn, which follows from its type and its domain.

use unicode_width::UnicodeWidthStr;

use super::timeline::Timeline;
use crate::ir::{Base, Holds, Variable, VariableId};
use crate::system::{Holding, System, Value, Vm};

/// A colour as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour(pub u32);

/// Okabe and Ito's colours, which stay apart under every common colour blindness, with grey for their black.
const DISTINCT: [u32; 8] = [
    0x56b4e9, 0xe69f00, 0xcc79a7, 0x009e73, 0xf0e442, 0x0072b2, 0xd55e00, 0x999999,
];
/// Viridis, from light to dark. Its lightness alone tells the order.
const RAMP: [u32; 5] = [0xfde725, 0x5ec962, 0x21918c, 0x3b528b, 0x440154];
pub const BLANK: Colour = Colour(0xe3e6ea);
pub const INK: Colour = Colour(0x1c2430);
pub const PAPER: Colour = Colour(0xffffff);

impl Colour {
    fn channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from(self.0 >> shift & 0xff))
    }

    /// The colour at a share, from 0 to 1, of the way along the ramp.
    fn on_ramp(share: f64) -> Self {
        let along = share * (RAMP.len() - 1) as f64;
        let stop = (along as usize).min(RAMP.len() - 2);
        let mixed = Self(RAMP[stop])
            .channels()
            .into_iter()
            .zip(Self(RAMP[stop + 1]).channels());
        Self(mixed.fold(0, |code, (a, b)| {
            code << 8 | (a + (b - a) * (along - stop as f64)).round() as u32
        }))
    }

    /// The colour in which text is legible on this one.
    pub fn ink(self) -> Self {
        let [red, green, blue] = self.channels();
        if 0.3 * red + 0.59 * green + 0.11 * blue < 125.0 {
            PAPER
        } else {
            INK
        }
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

impl serde::Serialize for Colour {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The colours of one variable.
#[derive(serde::Serialize)]
pub struct Palette {
    pub name: String,
    /// The name, or `#name` where the colour tells a size.
    pub title: String,
    /// The variable's index among the variables that are arrows.
    pub pointer: Option<usize>,
    /// Every value, or some along the ramp.
    pub legend: Vec<(String, Colour)>,
    /// The values that have a colour of their own.
    #[serde(skip)]
    listed: Vec<Value>,
    /// The least and the greatest of the numbers that lie along the ramp, if any do.
    #[serde(skip)]
    ramp: Option<(i64, i64)>,
}

/// One variable in one local state.
#[derive(serde::Serialize)]
pub struct DrawnValue {
    pub text: String,
    /// The text again if it fits inside a node.
    pub face: String,
    pub fill: Colour,
    pub ink: Colour,
    /// The nodes that it points at.
    #[serde(skip)]
    pub targets: Vec<usize>,
}

/// Whether a variable holds a processor or a set of them, and so is drawn as arrows.
fn is_pointer(variable: &Variable) -> bool {
    match &variable.ty.base {
        Base::Set(member) => member.base == Base::Processor,
        base => *base == Base::Processor && variable.index.is_none(),
    }
}

/// What decides a colour: a value, the size of a collection, or that a pointer is set.
fn shade(system: &System, p: u32, variable: VariableId, row: &[Value]) -> Option<Value> {
    let is_single = system.protocol.variables[variable].index.is_none();
    let slot = system.slots_of(p, variable).first().filter(|_| is_single)?;
    Some(match row[slot.cell as usize] {
        Value::Processor(_) => Value::Processor(0),
        value => value,
    })
}

/// The shades of a variable's whole domain, if that is small enough to list.
fn domain(timeline: &Timeline, variable: VariableId) -> Option<Vec<Value>> {
    let vm = &timeline.vm;
    let mut shades = Vec::new();
    for &p in &timeline.graph.processors {
        let slot = vm
            .slots_of(p, variable)
            .first()
            .filter(|slot| slot.holding == Holding::Member)?;
        let mut row = vec![Value::Bottom; vm.row(p).len()];
        for digit in 0..slot
            .states()
            .filter(|&states| states <= DISTINCT.len() as u64)?
        {
            vm.decode_digit(p, slot, digit, &mut row);
            shades.extend(shade(vm, p, variable, &row));
        }
    }
    let shades = in_order(shades);
    (shades.len() <= DISTINCT.len()).then_some(shades)
}

/// The shades without repeats, in the order of a legend: numbers, then symbols as declared, and `⊥`
/// last.
fn in_order(mut shades: Vec<Value>) -> Vec<Value> {
    let mut seen = rustc_hash::FxHashSet::default();
    shades.retain(|&value| seen.insert(value));
    shades.sort_by_key(|&value| match value {
        Value::Int(number) => (0, number),
        Value::Bool(truth) => (0, truth.into()),
        Value::Symbol(symbol) => (2, symbol.into()),
        Value::Bottom => (3, 0),
        _ => (1, 0),
    });
    shades
}

/// The shades that a variable takes in the timeline.
fn seen_shades(timeline: &Timeline, variable: VariableId) -> Vec<Value> {
    let shades = timeline.states.items.iter().filter_map(|(node, row)| {
        shade(
            &timeline.vm,
            timeline.graph.processors[*node],
            variable,
            row,
        )
    });
    in_order(shades.collect())
}

/// The least and the greatest number among some values.
fn range_of_numbers(values: &[Value]) -> Option<(i64, i64)> {
    let numbers = values.iter().filter_map(|&value| match value {
        Value::Int(number) => Some(number),
        _ => None,
    });
    numbers.clone().min().zip(numbers.max())
}

/// Up to six numbers from `low` to `high`, for a legend.
fn evenly_spaced(low: i64, high: i64) -> Vec<Value> {
    let span = i128::from(high) - i128::from(low);
    let stops = span.clamp(1, 5);
    (0..=stops)
        .map(|stop| Value::Int((i128::from(low) + span * stop / stops) as i64))
        .collect()
}

/// The drawn nodes that a variable of `p` points at.
fn targets(timeline: &Timeline, p: u32, variable: VariableId, row: &[Value]) -> Vec<usize> {
    let slots = timeline.vm.slots_of(p, variable).iter();
    slots
        .flat_map(|slot| &row[slot.cells()])
        .filter_map(|&value| match value {
            Value::Processor(q) => timeline.graph.node(q),
            _ => None,
        })
        .collect()
}

impl Palette {
    /// The palette of each variable.
    pub fn all(timeline: &Timeline) -> Vec<Self> {
        timeline
            .vm
            .protocol
            .variable_ids()
            .map(|variable| Self::new(timeline, variable))
            .collect()
    }

    /// The variable that colours the nodes unless another is chosen: the first with few values, else the first number.
    pub fn first_choice(palettes: &[Self]) -> Option<usize> {
        let rank = |palette: &Self| {
            (
                palette.pointer.is_some(),
                palette.legend.is_empty(),
                palette.ramp.is_some(),
            )
        };
        (0..palettes.len()).min_by_key(|&variable| rank(&palettes[variable]))
    }

    /// A variable with a small domain gets a colour for each value. Any other gets a ramp over the
    /// numbers that it takes in the timeline, or a colour for each of the few values that it takes.
    fn new(timeline: &Timeline, variable: VariableId) -> Self {
        let variables = &timeline.vm.protocol.variables;
        let own = &variables[variable.index()];
        let name = own.name.text.clone();
        let mut ramp = None;
        let mut listed = Vec::new();
        if let Some(domain) = domain(timeline, variable) {
            listed = domain;
        } else {
            let seen = seen_shades(timeline, variable);
            ramp = range_of_numbers(&seen);
            // Beside a ramp, the other values are blank.
            if ramp.is_none() && seen.len() <= DISTINCT.len() {
                listed = seen;
            }
        }
        let mut palette = Self {
            title: if matches!(own.holds, Holds::Member) {
                name.clone()
            } else {
                format!("#{name}")
            },
            pointer: is_pointer(own).then(|| {
                variables[..variable.index()]
                    .iter()
                    .filter(|own| is_pointer(own))
                    .count()
            }),
            name,
            legend: Vec::new(),
            listed,
            ramp,
        };
        palette.legend = palette.legend_entries(&timeline.vm);
        palette
    }

    /// The texts and colours of some numbers along the ramp, and of each listed value.
    fn legend_entries(&self, vm: &Vm) -> Vec<(String, Colour)> {
        let mut values = match self.ramp {
            Some((low, high)) => evenly_spaced(low, high),
            None => Vec::new(),
        };
        values.extend(&self.listed);
        let entry = |value| match value {
            Value::Processor(_) => ("set".to_owned(), self.colour(value)),
            _ => (vm.show(value), self.colour(value)),
        };
        let mut entries: Vec<_> = values.into_iter().map(entry).collect();
        entries.dedup();
        entries
    }

    /// The colour of a shade. It is blank for `⊥`, and for what the palette does not cover.
    fn colour(&self, shade: Value) -> Colour {
        match (shade, self.ramp) {
            (Value::Bottom, _) => BLANK,
            (Value::Int(number), Some((low, high))) => {
                Colour::on_ramp(number.abs_diff(low) as f64 / high.abs_diff(low).max(1) as f64)
            }
            _ => self
                .listed
                .iter()
                .position(|&own| own == shade)
                .map_or(BLANK, |index| Colour(DISTINCT[index])),
        }
    }

    /// How this palette's variable is drawn in the row of a node.
    pub fn drawn_value(
        &self,
        timeline: &Timeline,
        variable: VariableId,
        node: usize,
        row: &[Value],
    ) -> DrawnValue {
        let vm = &timeline.vm;
        let p = timeline.graph.processors[node];
        let text = vm.show_variable(p, variable, row);
        let shade = shade(vm, p, variable, row);
        let face = match shade {
            _ if self.pointer.is_some() => "",
            Some(Value::Bool(true)) => "T",
            Some(Value::Bool(false)) => "F",
            _ if text.width() <= 4 => &text,
            _ => "",
        };
        let targets = match self.pointer {
            Some(_) => targets(timeline, p, variable, row),
            None => Vec::new(),
        };
        let fill = shade.map_or(BLANK, |shade| self.colour(shade));
        DrawnValue {
            face: face.to_owned(),
            text,
            fill,
            ink: fill.ink(),
            targets,
        }
    }
}
