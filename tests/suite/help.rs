//! `--help` and `completions`.

use crate::support::attractor;

/// The commands that `--help` lists.
fn commands() -> Vec<String> {
    let help = attractor("--help").exits(0).stdout;
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<String> = names
        .filter(|name| !["", "help"].contains(name))
        .map(str::to_owned)
        .collect();
    assert!(names.len() > 5, "{help}");
    names
}

#[test]
fn every_command_shows_an_example_with_flags_that_it_has() {
    for command in commands() {
        let help = attractor(&format!("{command} --help")).exits(0).stdout;
        let (options, examples) = help.split_once("\nExample").expect(&command);
        let call = format!("attractor {command}");
        let calls: Vec<&str> = examples
            .lines()
            .filter_map(|line| Some(line.split_once(&call)?.1))
            .collect();
        assert!(!calls.is_empty(), "{help}");
        let words = calls
            .iter()
            .flat_map(|call| call.split(' ').take_while(|word| *word != "|"));
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(options.contains(flag), "`{command}` has no {flag}");
        }
    }
}

#[test]
fn every_shell_gets_a_script_that_knows_every_command() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = attractor(&format!("completions {shell}"))
            .exits(0)
            .says("graph-format")
            .stdout;
        assert!(
            commands.iter().all(|command| script.contains(command)),
            "{shell}"
        );
    }
    attractor("completions csh").exits(2).says("bash");
}
