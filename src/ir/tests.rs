use super::expr::Expr;
use super::ids::Local;
use super::stmt::{Stmt, StmtKind};
use crate::base::diagnostic::Span;

#[test]
fn deep_trees_are_cloned_rewritten_and_dropped_on_a_small_stack() {
    const DEPTH: usize = 20_000;
    let on_small_stack = std::thread::Builder::new().stack_size(512 << 10).spawn(|| {
        let span = Span::default();
        let mut expr = Expr::truth(true, span);
        let mut statement = Stmt::skip(span);
        for _ in 0..DEPTH {
            expr = Expr::negation(expr, span);
            let kind = StmtKind::Let {
                name: Local(0),
                value: Expr::integer(0, span),
                body: Box::new(statement),
            };
            statement = Stmt::new(kind, span);
        }
        let cut = expr.clone().cut(Expr::as_truth);
        assert_eq!(cut.rest.spelling().len(), DEPTH + 1);
        assert_eq!(cut.rest.hole_count(), 1);
        assert_eq!(statement.clone().statements().len(), DEPTH + 1);
    });
    on_small_stack.unwrap().join().unwrap();
}
