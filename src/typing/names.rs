//! Resolves a name with its arguments, and expands definitions where they are used.

use super::given;
use super::protocol::Fixed;
use super::term::{Fold, Given, Literal, Op, Term, Unary, Uses};
use super::typer::{Call, Typer, Want, literal, unknown};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Apply, Body, Entry, Expr, Namespace, Section};

impl<'a> Typer<'a> {
    fn entry(&self, name: &str, arity: usize) -> Option<&'a Entry> {
        self.values
            .get(name)
            .copied()
            .filter(|entry| entry.parameters.len() == arity)
    }

    pub fn symbol(&self, name: &str) -> Option<u32> {
        self.numbers.symbols.get(name).copied()
    }

    /// Whether a name has a meaning when it stands alone.
    pub fn is_known(&self, name: &str) -> bool {
        self.scope
            .bindings
            .iter()
            .any(|binding| binding.name.text == name)
            || self.entry(name, 0).is_some()
            || self.symbol(name).is_some()
            || given::is_given(name, 0)
    }

    /// Whether it names a variable or an input that takes an index.
    pub fn is_indexed(&self, apply: &Apply) -> bool {
        self.entry(&apply.name.text, apply.arguments.len())
            .is_some_and(|entry| {
                matches!(
                    entry.body,
                    Body::Variable { index: Some(_), .. } | Body::Input { link: Some(_), .. }
                )
            })
    }

    pub fn apply(&mut self, apply: &Apply, index: Option<&Expr>, span: Span) -> Term {
        let (name, arity) = (&apply.name, apply.arguments.len());
        if arity == 0
            && let Some(binding) = self
                .scope
                .bindings
                .iter_mut()
                .rfind(|binding| binding.name.text == name.text)
        {
            binding.is_used = true;
            self.protocol
                .references
                .insert(name.span, binding.name.span);
            return Term::new(
                Op::Local(binding.local),
                Vec::new(),
                binding.ty.clone(),
                span,
            );
        }
        if let Some(entry) = self
            .entry(&name.text, arity)
            .filter(|_| apply.generator.is_none())
        {
            let mut arguments: Vec<_> = apply
                .arguments
                .iter()
                .map(|argument| self.expression(argument))
                .collect();
            // A variable `max_p` does not hide `max(S)`.
            if (entry.subscripts, apply.subscripts) == (1, 0)
                && given::PICKS.contains(&name.text.as_str())
                && matches!(
                    arguments[..],
                    [Term {
                        ty: Type {
                            base: Base::Set(_),
                            ..
                        },
                        ..
                    }]
                )
            {
                return self.member_of(&name.text, arguments.remove(0), span);
            }
            self.refuse_captures(name, entry);
            self.protocol.references.insert(name.span, entry.name.span);
            return self.use_entry(entry, arguments, index, span);
        }
        let has_another_meaning =
            given::is_given(&name.text, arity) || arity == 0 && self.symbol(&name.text).is_some();
        if has_another_meaning
            && apply.generator.is_none()
            && self.document.was_defined(name, arity) == Some(true)
        {
            let error = Diagnostic::error(format!(
                "a later file takes away the definition of `{}`",
                name.text
            ))
            .at(name.span, "so this would mean something else");
            return self.refuse(error.help("keep the definition, or replace what uses it too"));
        }
        if let Some(symbol) = self.symbol(&name.text).filter(|_| arity == 0) {
            self.used_symbols |= Type::symbol(symbol).symbols;
            self.protocol.references.extend(
                self.symbol_spans
                    .get(symbol as usize)
                    .map(|&place| (name.span, place)),
            );
            return literal(Literal::Symbol(symbol), span);
        }
        if let Some(term) = self.given(apply, span) {
            return term;
        }
        if let Some(p) = self
            .directory
            .filter(|_| arity == 0)
            .and_then(|directory| directory(&name.text))
        {
            return literal(Literal::Processor(p), span);
        }
        if apply.generator.is_none() {
            apply
                .arguments
                .iter()
                .for_each(|argument| self.check_quietly(argument));
        }
        self.refuse_name(apply, span)
    }

    /// Finds the errors in the argument of an unknown name, unless that is a bare name too, as in `is_root`.
    fn check_quietly(&mut self, argument: &Expr) {
        if argument.as_name().is_none() {
            self.expression(argument);
        }
    }

    pub fn use_entry(
        &mut self,
        entry: &'a Entry,
        arguments: Vec<Term>,
        index: Option<&Expr>,
        span: Span,
    ) -> Term {
        self.used.insert(entry.name.span);
        let name = &entry.name.text;
        let term = match &entry.body {
            Body::Constant(_) if arguments.is_empty() => match self.fixed(entry, span) {
                Some((constant, ty)) => {
                    self.used_symbols |= ty.all_symbols();
                    self.term(Op::Constant(constant), Vec::new(), ty, span)
                }
                None => unknown(span),
            },
            Body::Input { link, .. } => {
                let Some((input, ty)) = self.fixed(entry, span) else {
                    return unknown(span);
                };
                let index = link.as_ref().map(|_| (Type::PROCESSOR, index));
                self.read(Op::Input(input), arguments, index, ty, span)
            }
            Body::Variable { .. } => {
                // A variable that is not yet declared is being read by a domain, which is refused later.
                let Some(variable) = self.variable(name) else {
                    return self.term(Op::Read(0), arguments, Type::ANY, span);
                };
                let declared = &self.protocol.variables[variable as usize];
                let index = declared
                    .index
                    .as_ref()
                    .map(|(_, set)| (set.ty.member(), index));
                self.read(
                    Op::Read(variable),
                    arguments,
                    index,
                    declared.ty.clone(),
                    span,
                )
            }
            _ if (entry.section == Section::Specification
                || entry.section == Section::Configurations)
                && !self.scope.global =>
            {
                let error = Diagnostic::error(format!(
                    "`{name}` may speak of the whole network, so actions cannot use it"
                ))
                .at(span, "")
                .at(
                    entry.name.span,
                    format!("it is defined under `{:?}`", entry.section),
                )
                .help("define what actions use under `Macros` or `Predicates`");
                self.refuse(error)
            }
            Body::Configuration(_) => {
                let number = self.numbers.configurations[name];
                let everywhere = self.everywhere(Unary::At(number), true, span);
                self.term(
                    Op::Call(entry.name.span),
                    vec![everywhere],
                    Type::BOOL,
                    span,
                )
            }
            Body::Constant(value) | Body::Definition { value, .. } => {
                self.expand(entry, value, arguments, span)
            }
            Body::Action { .. } | Body::Claim(_) => unknown(span),
        };
        self.protocol
            .types
            .entry(entry.name.span)
            .or_insert_with(|| term.ty.clone());
        term
    }

    /// `∀ q ∈ V : test(q)`, or `∀ q ∈ V : ¬test(q)`.
    pub fn everywhere(&mut self, test: Unary, wanted: bool, span: Span) -> Term {
        let local = self.fresh();
        let everyone = Term::new(
            Op::Given(Given::Everyone),
            Vec::new(),
            Type::set(Type::PROCESSOR),
            span,
        );
        let mut body = self.unary(
            test,
            Term::new(Op::Local(local), Vec::new(), Type::PROCESSOR, span),
            Type::BOOL,
            span,
        );
        if !wanted {
            body = self.term(Op::Not, vec![body], Type::BOOL, span);
        }
        let nest = self.term(Op::Each(local), vec![everyone, body], Type::BOOL, span);
        self.term(Op::Fold(Fold::All), vec![nest], Type::BOOL, span)
    }

    pub fn variable(&self, name: &str) -> Option<u32> {
        self.numbers.variables.get(name).copied()
    }

    /// `index` is the type of index that is needed, if one is, and what was written for it.
    fn read(
        &mut self,
        op: Op,
        owner: Vec<Term>,
        index: Option<(Type, Option<&Expr>)>,
        ty: Type,
        span: Span,
    ) -> Term {
        let mut args: Vec<Term> = owner
            .into_iter()
            .map(|owner| self.want(owner, Want::Processor))
            .collect();
        args.extend(index.map(|(ty, written)| self.index(&ty, written, span)));
        self.term(op, args, ty, span)
    }

    pub fn index(&mut self, ty: &Type, written: Option<&Expr>, whole: Span) -> Term {
        let Some(written) = written else {
            let error =
                Diagnostic::error(format!("`{}` needs an index", self.quote(whole))).at(whole, "");
            return self.refuse(error.help(format!("write `{}[q]`", self.quote(whole))));
        };
        let index = self.expression(written);
        let index = self.adapt(index, ty);
        if !index.ty.overlaps(ty) {
            let found = format!("this is {}", self.describe(&index.ty));
            return self.refuse(
                Diagnostic::error(format!("expected {}", self.describe(ty))).at(index.span, found),
            );
        }
        index
    }

    /// Checks the body of an entry, unless it is being checked already.
    fn inside<T>(&mut self, call: Call<'a>, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if let Some(start) = self
            .calls
            .iter()
            .position(|outer| std::ptr::eq(outer.entry, call.entry))
        {
            let circle = self.calls[start..]
                .iter()
                .chain([&call])
                .map(|call| call.entry.name.text.as_str());
            let name = &call.entry.name.text;
            let error = Diagnostic::error(format!("`{name}` is defined in terms of itself"))
                .at(call.span, circle.collect::<Vec<_>>().join(" → "));
            self.refuse(match self.document.replaced.iter().any(|old| old.name.text == *name) {
                true => {
                    error.help(format!("the one that it replaces is `inherited({})`", self.quote(call.span)))
                }
                false => error
                    .help("definitions cannot recurse; in a specification, `chain(q, D)` follows pointers"),
            });
            return None;
        }
        let global = !matches!(call.entry.section, Section::Macros | Section::Predicates);
        self.calls.push(call);
        let checked = self.afresh(global, check);
        self.calls.pop();
        Some(checked)
    }

    fn expand(&mut self, entry: &'a Entry, value: &Expr, arguments: Vec<Term>, span: Span) -> Term {
        let suspect = arguments
            .iter()
            .any(|argument| !matches!(argument.ty.base, Base::Processor | Base::Any));
        let locals: Vec<_> = arguments
            .iter()
            .map(|argument| {
                if let Op::Local(local) = argument.op {
                    local
                } else {
                    self.fresh()
                }
            })
            .collect();
        let body = self.inside(
            Call {
                entry,
                span,
                suspect,
            },
            |typer| {
                for ((name, &local), argument) in
                    entry.parameters.iter().zip(&locals).zip(&arguments)
                {
                    typer.bind(name, local, argument.ty.widened());
                    typer.note_value(local, argument);
                }
                let body = typer.nested(arguments.len(), span, |typer| typer.expression(value));
                match entry.body {
                    Body::Definition {
                        predicate: true, ..
                    } => typer.want(body, Want::Bool),
                    Body::Constant(_) => typer.confine(body, Uses::NOTHING, "a constant"),
                    _ => body,
                }
            },
        );
        let Some(body) = body else {
            return unknown(span);
        };
        let ty = body.ty.clone();
        let call = self.term(Op::Call(entry.name.span), vec![body], ty, span);
        let bindings = locals
            .into_iter()
            .zip(arguments)
            .filter(|(local, argument)| argument.op != Op::Local(*local));
        bindings.rfold(call, |body, (local, argument)| {
            self.binding(local, argument, body)
        })
    }

    /// The number and the type of a constant or an input, which is checked when it is first used.
    pub fn fixed(&mut self, entry: &'a Entry, span: Span) -> Option<(u32, Type)> {
        if let Some(&place) = self.numbers.fixed.get(&entry.name.span) {
            return Some((place, self.protocol.fixed[place as usize].ty.clone()));
        }
        let (link, value, place) = match &entry.body {
            Body::Input { link, default } => (link.as_ref(), default, "the default of an input"),
            Body::Constant(value) => (None, value, "a constant"),
            _ => return None,
        };
        let symbols = self.used_symbols;
        let (parameters, value) = self.inside(
            Call {
                entry,
                span,
                suspect: false,
            },
            |typer| {
                let names = entry.parameters.iter().chain(link);
                let parameters: Vec<_> = names
                    .map(|name| typer.bind_fresh(name, Type::PROCESSOR))
                    .collect();
                let value = typer.expression(value);
                (parameters, typer.confine(value, Uses::NOTHING, place))
            },
        )?;
        self.used_symbols = symbols;
        let ty = match value.ty.base {
            _ if parameters.is_empty() => value.ty.clone(),
            // A file may give any symbol, and gives integers where the default is only `⊥`.
            Base::Never if value.ty.symbols == 0 => Type {
                bottom: true,
                ..Type::INT
            },
            _ if value.ty.symbols != 0 => Type {
                symbols: u64::MAX >> 1 | value.ty.symbols,
                ..value.ty.clone()
            },
            _ => value.ty.clone(),
        };
        self.numbers
            .fixed
            .insert(entry.name.span, self.protocol.fixed.len() as u32);
        self.protocol.fixed.push(Fixed {
            name: entry.name.clone(),
            parameters,
            value,
            ty: ty.clone(),
        });
        Some((self.protocol.fixed.len() as u32 - 1, ty))
    }

    /// `inherited(Name(p))`: the definition that the entry `Name` of this file replaces.
    pub fn inherited(&mut self, written: &Expr, span: Span) -> Term {
        if let crate::syntax::ast::ExprKind::Apply(apply) = &written.kind {
            let is_meant = |entry: &&'a std::sync::Arc<Entry>| {
                let is_definition =
                    matches!(entry.body, Body::Definition { .. } | Body::Constant(_));
                is_definition
                    && entry.namespace() == Namespace::Values
                    && entry.span.file > span.file
                    && (&entry.name.text, entry.parameters.len())
                        == (&apply.name.text, apply.arguments.len())
            };
            if let Some(entry) = self.document.replaced.iter().rfind(is_meant) {
                self.protocol
                    .references
                    .insert(apply.name.span, entry.name.span);
                let arguments = apply
                    .arguments
                    .iter()
                    .map(|argument| self.expression(argument))
                    .collect();
                self.inheriting.push(span);
                let term = self.use_entry(entry, arguments, None, span);
                self.inheriting.pop();
                return term;
            }
        }
        let error = Diagnostic::error("this is not a definition that the file replaces")
            .at(written.span, "");
        self.refuse(
            error.help("write, for example, `Forward(p) ≡ inherited(Forward(p)) ∧ Ready(p)`"),
        )
    }
}
