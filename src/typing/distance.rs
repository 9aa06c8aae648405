//! Holds actions to the read distance that the protocol assumes.

use std::collections::HashSet;

use super::typer::Typer;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::ir::analysis::ReadSurvey;
use crate::ir::{Action, Elsewhere, Expr, Protocol, Reach, Type, Unary};
use crate::syntax::ast::{Body, Entry};

impl Typer<'_> {
    /// Refuses the reads of actions that go too far, and guards those that only a run can judge.
    pub fn check_read_distances(&mut self) {
        for index in 0..self.protocol.actions.len() {
            let unsure = self.refuse_far_reads(index);
            if !unsure.is_empty() {
                guard_reads(&mut self.protocol.actions[index], &unsure);
            }
        }
    }

    /// Refuses the reads of one action that are evidently too far. Gives the addresses of the
    /// expressions that name a processor which may lie anywhere.
    fn refuse_far_reads(&mut self, index: usize) -> HashSet<*const Expr> {
        let allowed = self.protocol.assumed.distance;
        let action = &self.protocol.actions[index];
        let survey = ReadSurvey::of_action(self.protocol, action, action.statement.assigned());
        let mut unsure = HashSet::new();
        for read in survey.reads {
            if let Some(hops) = read.reach.hops
                && hops > allowed
            {
                self.diagnostics
                    .push(too_far(hops, allowed, read.span, read.through));
            } else if read.reach.elsewhere != Elsewhere::Nowhere {
                unsure.insert(read.owner);
            }
        }
        unsure
    }
}

/// The error for a read at distance `hops`, which may stand in a macro that is used at `through`.
fn too_far(hops: u32, allowed: u32, read: Span, through: Option<Span>) -> Diagnostic {
    let message = format!("this reads at distance {hops}, and `distance` is {allowed}");
    let mut error = Diagnostic::error(message).at(read, "");
    if let Some(call) = through {
        error = error.at(call, "through this use");
    }
    error.help(format!(
        "let a neighbour keep the value in a variable, or add `distance {hops}` under `Assume`"
    ))
}

/// Wraps the expressions at the addresses in `unsure` in a test at run time.
fn guard_reads(action: &mut Action, unsure: &HashSet<*const Expr>) {
    // All is rewritten before anything is replaced, so that no address is freed and used again.
    let set = action
        .binder
        .as_ref()
        .map(|(name, set)| (*name, guarded(set, unsure)));
    let guard = guarded(&action.guard, unsure);
    let statement = action
        .statement
        .map_expressions(&mut |expr| guarded(expr, unsure));
    action.binder = set;
    action.guard = guard;
    action.statement = statement;
}

fn guarded(expr: &Expr, unsure: &HashSet<*const Expr>) -> Expr {
    let rewritten = expr.map_children(|child| guarded(child, unsure));
    if unsure.contains(&std::ptr::from_ref(expr)) {
        Expr::unary(Unary::InReach, rewritten, expr.ty.clone(), expr.span)
    } else {
        rewritten
    }
}

impl Protocol {
    /// How far an action or a definition looks, from the processor that moves or from its parameters.
    pub(crate) fn reach_of_entry(&self, entry: &Entry) -> Option<Reach> {
        if let Some(action) = self.actions.iter().find(|action| action.span == entry.span) {
            return Some(ReadSurvey::of_action(self, action, HashSet::new()).furthest());
        }
        let Body::Definition { .. } = entry.body else {
            return None;
        };
        // A macro exists in the IR only where it is used, so expand it once more, in a copy.
        let mut protocol = self.clone();
        let mut typer = Typer::new(&mut protocol, &self.document, None);
        let anchor = typer.fresh();
        let arguments = entry.parameters.iter().map(|name| {
            let known = self.types.get(&name.span).filter(|ty| !ty.is_open());
            Expr::local(anchor, known.cloned().unwrap_or(Type::PROCESSOR), name.span)
        });
        let expansion = typer.afresh(true, |typer| {
            typer.use_entry(entry, arguments.collect(), None, entry.span)
        });
        let (errors, _) = typer.finish();
        let mut survey = ReadSurvey::new(&protocol, anchor);
        survey.visit(&expansion);
        errors.is_empty().then(|| survey.furthest())
    }
}
