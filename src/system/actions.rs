//! Compiles the actions, and finds which of them each processor has.

use rustc_hash::FxHashMap;

use crate::vm::{Actions, EvalContext, EvalError, Value, Vm};

impl Vm {
    pub(super) fn assign_actions(&mut self) -> Result<Actions, EvalError> {
        let protocol = self.system.protocol.clone();
        let mut actions = Actions::default();
        let mut conditions = Vec::new();
        for (number, action) in (0..).zip(&protocol.actions) {
            actions.guards.push(self.program.guard(number, action));
            actions.statements.push(self.program.statement(
                &action.statement,
                action.processor,
                action.binder.as_ref(),
            ));
            actions.sets.push(
                action
                    .binder
                    .as_ref()
                    .map(|(_, set)| self.compile(set, &[action.processor])),
            );
            conditions.push(
                action
                    .only
                    .as_ref()
                    .map(|only| self.compile(only, &[action.processor])),
            );
        }
        for named in &protocol.configurations {
            actions.configurations.push(self.program.statement(
                &named.statement,
                named.processor,
                None,
            ));
        }
        let (mut numbers, mut list) = (FxHashMap::<Vec<u32>, u32>::default(), Vec::new());
        for p in self.system.network.processors() {
            list.clear();
            for (action, condition) in (0..).zip(&conditions) {
                let applies = condition.map_or(Ok(true), |code| {
                    self.holds(code, &[Value::Processor(p)], &EvalContext::default())
                });
                list.extend(applies?.then_some(action));
            }
            actions
                .list_of
                .push(numbers.get(&list).copied().unwrap_or_else(|| {
                    numbers.insert(list.clone(), actions.lists.len() as u32);
                    actions.lists.push(list.clone());
                    actions.lists.len() as u32 - 1
                }));
        }
        Ok(actions)
    }
}
