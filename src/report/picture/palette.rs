//! How each variable is drawn, which follows from its type and its domain.

use unicode_width::UnicodeWidthStr;

use super::film::Film;
use crate::system::{Holding, System, Value};
use crate::typing::{Base, Holds, Variable};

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

    /// The colour of text on it.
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
    /// Its place among the variables that are arrows.
    pub pointer: Option<usize>,
    /// Every value, or some along the ramp.
    pub legend: Vec<(String, Colour)>,
    #[serde(skip)]
    listed: Vec<Value>,
    #[serde(skip)]
    ramp: Option<(i64, i64)>,
}

/// One variable in one local state.
#[derive(serde::Serialize)]
pub struct Aspect {
    pub text: String,
    /// The text again if it fits inside a node.
    pub face: String,
    pub fill: Colour,
    pub ink: Colour,
    /// The nodes that it points at.
    #[serde(skip)]
    pub targets: Vec<usize>,
}

/// Whether it holds a processor, or a set of them.
fn is_pointer(variable: &Variable) -> bool {
    match &variable.ty.base {
        Base::Set(member) => member.base == Base::Processor,
        base => *base == Base::Processor && variable.index.is_none(),
    }
}

/// What decides a colour: a value, the size of a collection, or that a pointer is set.
fn shade(machine: &System, p: u32, variable: u32, row: &[Value]) -> Option<Value> {
    let is_single = machine.protocol.variables[variable as usize]
        .index
        .is_none();
    let slot = machine
        .slots_of(p, variable)
        .first()
        .filter(|_| is_single)?;
    Some(match row[slot.cell as usize] {
        Value::Processor(_) => Value::Processor(0),
        value => value,
    })
}

/// The shades of a variable's whole domain, if that is small enough to list.
fn domain(film: &Film, variable: u32) -> Option<Vec<Value>> {
    let (machine, mut shades) = (&film.machine, Vec::new());
    for &p in &film.graph.processors {
        let slot = machine
            .slots_of(p, variable)
            .first()
            .filter(|slot| slot.holding == Holding::Member)?;
        let mut row = vec![Value::Bottom; machine.row(p).len()];
        for digit in 0..slot
            .states()
            .filter(|&states| states <= DISTINCT.len() as u64)?
        {
            machine.decode_digit(p, slot, digit, &mut row);
            shades.extend(shade(machine, p, variable, &row));
        }
    }
    Some(in_order(shades)).filter(|shades| shades.len() <= DISTINCT.len())
}

/// Without repeats: numbers, then symbols as declared, and `⊥` last.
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

impl Palette {
    pub fn all(film: &Film) -> Vec<Self> {
        (0..film.machine.protocol.variables.len() as u32)
            .map(|variable| Self::new(film, variable))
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

    fn new(film: &Film, variable: u32) -> Self {
        let (machine, variables) = (&film.machine, &film.machine.protocol.variables);
        let own = &variables[variable as usize];
        let (mut ramp, name) = (None, own.name.text.clone());
        let listed = domain(film, variable).unwrap_or_else(|| {
            let states = film.states.items.iter();
            let seen = states.filter_map(|(node, row)| {
                shade(machine, film.graph.processors[*node], variable, row)
            });
            let mut seen = in_order(seen.collect());
            let numbers = seen.iter().filter_map(|&value| {
                if let Value::Int(number) = value {
                    Some(number)
                } else {
                    None
                }
            });
            ramp = numbers.clone().min().zip(numbers.max());
            seen.retain(|value| !matches!(value, Value::Int(_)));
            // Beside a ramp, the other values are blank.
            if ramp.is_some() || seen.len() > DISTINCT.len() {
                Vec::new()
            } else {
                seen
            }
        });
        let mut palette = Self {
            title: if matches!(own.holds, Holds::Member) {
                name.clone()
            } else {
                format!("#{name}")
            },
            pointer: is_pointer(own).then(|| {
                variables[..variable as usize]
                    .iter()
                    .filter(|own| is_pointer(own))
                    .count()
            }),
            name,
            legend: Vec::new(),
            listed,
            ramp,
        };
        let along = ramp.into_iter().flat_map(|(low, high)| {
            let stops = (i128::from(high) - i128::from(low)).clamp(1, 5);
            (0..=stops).map(move |stop| {
                (i128::from(low) + (i128::from(high) - i128::from(low)) * stop / stops) as i64
            })
        });
        let entry = |value| match value {
            Value::Processor(_) => ("set".to_owned(), palette.colour(value)),
            _ => (machine.show(value), palette.colour(value)),
        };
        palette.legend = along
            .map(Value::Int)
            .chain(palette.listed.iter().copied())
            .map(entry)
            .collect();
        palette.legend.dedup();
        palette
    }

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
                .map_or(BLANK, |place| Colour(DISTINCT[place])),
        }
    }

    /// How its variable looks in the row of a node.
    pub fn aspect(&self, film: &Film, variable: u32, node: usize, row: &[Value]) -> Aspect {
        let (machine, p) = (&film.machine, film.graph.processors[node]);
        let (text, shade) = (
            machine.show_variable(p, variable, row),
            shade(machine, p, variable, row),
        );
        let face = match shade {
            _ if self.pointer.is_some() => "",
            Some(Value::Bool(truth)) => ["F", "T"][usize::from(truth)],
            _ if text.width() <= 4 => &text,
            _ => "",
        };
        let slots = machine
            .slots_of(p, variable)
            .iter()
            .filter(|_| self.pointer.is_some());
        let target = |value: &Value| {
            if let Value::Processor(q) = *value {
                film.graph.node(q)
            } else {
                None
            }
        };
        let targets = slots
            .flat_map(|slot| &row[slot.cells()])
            .filter_map(target)
            .collect();
        let fill = shade.map_or(BLANK, |shade| self.colour(shade));
        Aspect {
            face: face.to_owned(),
            text,
            fill,
            ink: fill.ink(),
            targets,
        }
    }
}
