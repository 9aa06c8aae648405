//! The parser of DOT, and the words of its errors.

use crate::network::read::piecewise::PiecewiseGrammar;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/dot.pest"]
pub struct Dot;

impl PiecewiseGrammar<Rule> for Dot {
    fn describe(rule: Rule) -> &'static str {
        match rule {
            Rule::opening | Rule::strict | Rule::kind => "`graph`",
            Rule::ending | Rule::EOI => "the end of the file",
            Rule::piece => "a name or `}`",
            Rule::arrow => "`--`",
            Rule::open => "`{`",
            Rule::close => "`}`",
            Rule::list_end => "`]`",
            _ => "a name",
        }
    }

    fn hint(rest: &str) -> Option<&'static str> {
        Some(match rest.chars().next()? {
            '"' => "this quote is never closed",
            '/' if rest.starts_with("/*") => "this comment is never closed",
            '“' | '”' | '‘' | '’' => "use straight double quotes",
            '-' | '–' | '—' => "an edge is written `a -- b`",
            '{' | '}' | '[' | ']' | ';' | '=' => return None,
            _ if ["graph", "digraph"]
                .iter()
                .any(|word| rest.starts_with(word)) =>
            {
                "a file holds one graph"
            }
            _ => "put a keyword, or a name with signs such as `-` in it, in double quotes",
        })
    }
}
