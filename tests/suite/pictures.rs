//! `--format html`, `svg`, `tikz` and `dot`. What the page does in a browser is tested in `tests/page/`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, attractor, repository};

const ODD_NAMES: &str =
    r#"graph { "</script><b>" -- "$x_1 & 50% \\def" -- "a\"b&amp;" -- "Zürich" -- "]]>" }"#;

/// What a page is given to show.
fn data(page: &str) -> Value {
    let (_, rest) = page
        .split_once("type=\"application/json\">")
        .expect("a page has data");
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn page(arguments: &str) -> Value {
    data(&attractor(&format!("{arguments} --format html")).stdout)
}

/// The look that a processor's track gives it in one still.
fn look<'a>(data: &'a Value, track: &Value, still: u64) -> &'a Value {
    let mut since = 0;
    let begun = track.as_array().unwrap().chunks(2).take_while(|pair| {
        since += pair[0].as_u64().unwrap();
        since <= still
    });
    &data["looks"][begun.last().unwrap()[1].as_u64().unwrap() as usize]
}

/// The state, the guards and the readings of each processor in one still, with no table between.
fn shown(data: &Value, still: u64) -> Vec<Value> {
    let entry = |table: &str, number: &Value| &data[table][number.as_u64().unwrap() as usize];
    let each = data["tracks"].as_array().unwrap().iter().map(|track| {
        let look = look(data, track, still);
        let state = entry("states", &look["state"])
            .as_array()
            .unwrap()
            .iter()
            .map(|aspect| &aspect["text"]);
        let readings = look["readings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| entry("texts", text));
        json!([
            state.collect::<Vec<_>>(),
            look["guards"],
            readings.collect::<Vec<_>>()
        ])
    });
    each.collect()
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

fn captions(svg: &str) -> Vec<String> {
    texts(svg)
        .into_iter()
        .filter(|text| text.starts_with('('))
        .collect()
}

#[test]
fn the_picture_in_the_readme_is_what_its_command_gives() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let command = readme.lines().find_map(|line| {
        line.strip_prefix("attractor ")?
            .strip_suffix(" > docs/tc.svg")
    });
    let drawn = attractor(command.expect("the README has the command"))
        .exits(0)
        .stdout;
    assert!(
        drawn == std::fs::read_to_string(repository("docs/tc.svg")).unwrap(),
        "run the README's command again"
    );
}

#[test]
fn a_page_that_is_kept_up_to_date_shows_what_one_step_alone_does() {
    for setting in [
        "tc -g petersen",
        "leader -g grid:2x4",
        "manne -g ring:7",
        "herman -g ring:7",
        "pif -g binary-tree:7",
    ] {
        let run = format!(
            "run {setting} --seed 5 --steps 12 --fault 3:2 --highlight 'enabled(r) ∨ enabled(p)'"
        );
        let whole = page(&run);
        let stills = whole["steps"].as_array().unwrap();
        for (still, step) in (0..).zip(stills).filter(|(_, step)| **step != 3).step_by(2) {
            assert_eq!(
                shown(&whole, still),
                shown(&page(&format!("{run} --at {step}")), 0),
                "{setting}, step {step}"
            );
        }
    }
}

#[test]
fn guards_that_priority_skips_or_that_fault_are_told_from_false_ones() {
    let protocol = "Protocol P Assume priority Variables x_p ∈ 0..2
        Actions A :: x_p = 0 --> x_p := 1  B :: 1 div (2 - x_p) = 1 --> x_p := 2";
    let output = Folder::new()
        .with("p.gc", protocol)
        .run("run p.gc -g path:1 --init 'x = [0]' --format html");
    let data = data(&output.exits(1).stdout);
    assert_eq!(
        [0, 1, 2].map(|still| shown(&data, still)[0][1].clone()),
        ["t?", "ft", "?!"]
    );
}

#[test]
fn how_a_variable_is_drawn_follows_from_its_type() {
    let protocol =
        "Protocol P Variables big_p ∈ 0..99  S_p ⊆ N_p  b_p ∈ Bool  Q_p ∈ V  m_p[q ∈ N_p] ∈ {0, 1}
        Actions A :: true --> skip";
    let start = "big_p := 50 * id_p - 49 * (id_p div 2); S_p := N_p; b_p := true; Q_p := r; for q ∈ N_p do m_p[q] := 0";
    let run = format!("run p.gc -g path:3 --steps 1 --init '{start}' --format html");
    let data = data(
        &Folder::new()
            .with("p.gc", protocol)
            .run(&run)
            .exits(0)
            .stdout,
    );
    let of = |key: &str| -> Value {
        data["variables"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own[key].clone())
            .collect()
    };
    assert_eq!(
        (of("pointer"), &data["coloured"]),
        (json!([null, 0, null, 1, null]), &json!(2))
    );
    assert_eq!(
        [
            &of("legend")[0][0][0],
            &of("legend")[0][5][0],
            &of("legend")[2][0][0]
        ],
        ["0", "51", "false"]
    );
    assert_eq!(
        data["states"][1][1]["heads"]
            .as_str()
            .unwrap()
            .matches('Z')
            .count(),
        2
    );
}

#[test]
fn a_files_coordinates_are_kept_with_north_up() {
    for [west, east, north] in [
        ["pos=\"0,0\"", "pos=\"9,0!\"", "pos=\"4,7\""],
        ["X=0, Y=0", "X=9, Y=0", "X=4, Y=7"],
        [
            "Longitude=-9, Latitude=0",
            "Longitude=0, Latitude=0",
            "Longitude=-4, Latitude=7",
        ],
    ] {
        let graph = format!(
            "graph {{ w [{west}]; e [{east}]; n [{north}]; w -- unplaced -- e -- n -- w }}"
        );
        let data = data(
            &Folder::new()
                .with("g.dot", graph)
                .run("run tc -g g.dot --seed 1 --format html")
                .stdout,
        );
        let at = |name: &str, axis: &str| {
            let node = data["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .position(|node| node["name"] == name);
            data["arrangements"][0]["places"][node.unwrap()][axis]
                .as_f64()
                .unwrap()
        };
        assert!(
            at("w", "x") < at("unplaced", "x") && at("unplaced", "x") < at("e", "x"),
            "{west}"
        );
        assert!(at("n", "y") + 50.0 < at("w", "y"), "{west}");
    }
}

#[test]
fn a_figure_has_the_chosen_steps() {
    let figure = |flags| {
        attractor(&format!(
            "run k-state -g ring:4 --init Level --format svg {flags}"
        ))
        .exits(0)
    };
    let titles = |flags| {
        captions(&figure(flags).stdout)
            .join("; ")
            .replace(", legitimate", "")
    };
    assert_eq!(titles("--steps 2"), "(i) start; (ii) step 1; (iii) step 2");
    assert_eq!(
        titles("--steps 30 --at 0,4..5,last"),
        "(i) start; (ii) step 4; (iii) step 5; (iv) step 30"
    );
    assert_eq!(titles("--steps 30"), "(i) start; (ii) step 30");
    figure("--steps 30").says("only the start and the end of 30 steps");
    let full = figure("--steps 70 --at 0..").says("full after step 63 of 70: `--at 64..` goes on");
    assert_eq!(
        captions(&full.stdout).last().unwrap(),
        "(lxiv) step 63, legitimate"
    );
}

#[test]
fn a_page_says_what_it_left_out() {
    let says = |arguments, text: &str| {
        let output = attractor(&format!("run {arguments} --seed 1 --format html"))
            .exits(0)
            .says(text);
        assert!(
            output.stderr.contains(text)
                && data(&output.stdout)["omissions"].to_string().contains(text)
        );
    };
    says(
        "k-state -g ring:3 --steps 100001",
        "full after step 100,000 of 100,001",
    );
    says(
        "k-state -g ring:1001 --steps 1",
        "only the 1,000 processors nearest to the root",
    );
    says(
        "grundy -g complete:101 --steps 0",
        "the links are not drawn",
    );
    says("tc -g ring:33 --steps 1", "`Path` and `Leaves`");
    assert_eq!(page("run tc -g ring:32 --steps 1")["omissions"], json!([]));
}

#[test]
fn mistakes_in_the_flags_are_refused() {
    for (flags, message) in [
        ("--highlight Token", "`--highlight` is for pictures"),
        ("--format svg --highlight Tokn", "Token"),
        ("--format svg --highlight Anc", "expected a condition"),
        ("--format svg --colour c", "no variable `c`"),
        ("--format svg --at 3..1", "expected steps such as"),
        ("--format svg --at 6", "there is no step 6"),
        ("--format html --at 1,3", "one range"),
        ("--format dot --at 1,3", "one configuration"),
        ("--format svg --layout coordinates", "gives no coordinates"),
    ] {
        let output = attractor(&format!("run tc -g ring:4 --seed 1 --steps 5 {flags}"))
            .exits(2)
            .says(message);
        assert_eq!(output.stdout, "", "{flags}");
    }
}

#[test]
fn check_draws_its_first_counterexample_and_saves_each() {
    let folder = Folder::new();
    let output = folder
        .run("check k-state -g ring:4..5 --set K=2 --claim convergence --format html --save out");
    let shown = data(&output.exits(1).says("fails").stdout);
    assert_eq!(
        [&shown["claim"]["name"], &shown["title"][0]],
        ["convergence", "KState on ring:4"]
    );
    assert!(shown["loopStart"].is_u64());
    let replayed = folder
        .run("replay out/2-convergence.jsonl --format html")
        .exits(0)
        .stdout;
    assert_eq!(
        data(&folder.read("out/2-convergence.html"))["tracks"],
        data(&replayed)["tracks"]
    );

    let holding = attractor("check k-state -g ring:3 --format html")
        .exits(0)
        .says("no counterexample");
    assert_eq!(holding.stdout, "");
    assert!(
        page("check k-state -g ring:3 --worst steps")["explanation"]
            .to_string()
            .contains("worst steps")
    );
}

#[test]
fn names_stay_text_in_svg() {
    let output = Folder::new()
        .with("g.dot", ODD_NAMES)
        .run("run tc -g g.dot --seed 1 --at 0 --format svg");
    let texts = texts(&output.exits(0).stdout);
    assert!(
        ["</script><b>", "a\"b&amp;", "]]>"]
            .iter()
            .all(|name| texts.contains(&name.to_string())),
        "{texts:?}"
    );
}

fn tool(folder: &Folder, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder.path())
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    stdout
}

#[test]
#[ignore = "needs pdflatex and TikZ"]
fn tool_pictures_in_tikz_compile_alone_and_in_a_paper() {
    let paper = r"\documentclass{article}\usepackage{tikz}\begin{document}\input{strip}\input{strip}\end{document}";
    let folder = Folder::new()
        .with("g.dot", ODD_NAMES)
        .with("paper.tex", paper);
    let run = "run tc-tree -g g.dot --seed 1 --steps 2 --highlight 'D_p ≠ ⊥' --watch '#{q ∈ V : Token(q)}' --format tikz";
    folder.write("strip.tex", folder.run(run).exits(0).stdout);
    let compile = |file| {
        tool(
            &folder,
            "pdflatex",
            &["-interaction=nonstopmode", "-halt-on-error", file],
        )
    };
    let alone = compile("strip.tex");
    assert!(
        alone.contains("(1 page") && !alone.contains("Overfull"),
        "{alone}"
    );
    assert!(compile("paper.tex").contains("Output written"));
}

#[test]
#[ignore = "needs Graphviz"]
fn tool_pictures_in_dot_have_the_last_configuration() {
    let (folder, run) = (
        Folder::new().with("g.dot", ODD_NAMES),
        "run tc -g g.dot --seed 1 --steps 3 --format",
    );
    folder.write(
        "last.dot",
        folder.run(&format!("{run} dot")).exits(0).stdout,
    );
    let drawn = tool(&folder, "dot", &["-Tsvg", "last.dot"]);
    let texts = texts(&drawn[drawn.find("<svg").unwrap()..]);
    let trace = folder.run(&format!("{run} json")).json();
    for (p, name) in trace[0]["processors"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        let lines = texts
            .windows(3)
            .find(|lines| lines[0] == *name)
            .unwrap_or_else(|| panic!("{name} in {texts:?}"));
        assert_eq!(
            lines[2],
            format!("D = {}", trace[4]["final"]["D"][p].as_str().unwrap_or("⊥"))
        );
    }
}

/// The trees of a node's guards in one still, as `why` prints them. `None` if the page has no room for them.
fn trees(data: &Value, node: usize, still: u64) -> Option<String> {
    let (guards, place) = (&data["guards"], |number: &Value| {
        number.as_u64().unwrap() as usize
    });
    let state = |other: &Value| look(data, &data["tracks"][place(other)], still)["state"].clone();
    let states: Vec<Value> = guards["scopes"][node]
        .as_array()?
        .iter()
        .map(state)
        .collect();
    let mut views = guards["views"][node]
        .as_array()
        .unwrap()
        .iter()
        .map(|view| view.as_array().unwrap());
    let view = views.find(|view| view.starts_with(&states))?;
    let mut text = String::new();
    for tree in guards["forests"][place(view.last().unwrap())]
        .as_array()
        .unwrap()
    {
        let argument = tree["argument"]
            .as_str()
            .map_or(String::new(), |argument| format!("({argument})"));
        text += &format!(
            "{}{argument}: ",
            data["actions"][place(&tree["action"])].as_str().unwrap()
        );
        write_clause(guards, &tree["clause"], "", &mut text);
    }
    Some(text)
}

fn write_clause(guards: &Value, clause: &Value, margin: &str, out: &mut String) {
    let text = |number: &Value| guards["texts"][number.as_u64()? as usize].as_str();
    let clause = &guards["clauses"][clause.as_u64().unwrap() as usize];
    *out += &format!(
        "{}  is {}\n",
        text(&clause[0]).unwrap(),
        text(&clause[1]).unwrap_or("not evaluated")
    );
    let parts = clause[2].as_array().unwrap();
    for (place, part) in parts.iter().enumerate() {
        let (branch, below) = if place + 1 == parts.len() {
            ("└ ", "  ")
        } else {
            ("├ ", "│ ")
        };
        *out += &format!("{margin}{branch}");
        write_clause(guards, part, &format!("{margin}{below}"), out);
    }
}

#[test]
fn a_pages_guards_are_the_trees_of_why_at_every_step() {
    let far = "Protocol Far Assume distance 2 Variables x_p ∈ 0..2
        Actions Copy(q ∈ N_p) :: ∃ k ∈ N_q : x_k > x_p ∧ id_k < id_p --> x_p := x_p + 1
                Drop :: x_p = 2 --> x_p := 0";
    let folder = Folder::new().with("far.gc", far);
    for setting in [
        "tc -g ring:5",
        "turau-mis -g ring:5 --ids shuffle",
        "async-unison -g path:5",
        "far.gc -g path:5",
    ] {
        let run = format!("run {setting} --seed 4 --steps 6 --daemon central --format");
        let data = data(&folder.run(&format!("{run} html")).stdout);
        let trace = folder.run(&format!("{run} json")).json();
        let (mut typed, mut shown) = (String::new(), Vec::new());
        for (still, line) in (0..).zip(&trace[..trace.len() - 1]) {
            if let Some(made) = line["moves"].get(0) {
                typed += &format!(
                    "{}:{}\n",
                    made["processor"].as_str().unwrap(),
                    made["action"].as_str().unwrap()
                );
            }
            for node in 0..5 {
                typed += &format!("why {}\n", data["nodes"][node]["name"].as_str().unwrap());
                shown.push(trees(&data, node, still).unwrap());
            }
        }
        let printed = folder
            .pipe(&format!("step {setting} --seed 4 --daemon central"), &typed)
            .exits(0)
            .stdout;
        let mut rest = printed.as_str();
        for tree in shown {
            (_, rest) = rest
                .split_once(&tree)
                .unwrap_or_else(|| panic!("{setting}:\n{tree}\nis not in\n{rest}"));
        }
    }
}

#[test]
fn a_page_with_too_many_views_has_the_trees_of_its_start_and_its_end() {
    let counter =
        "Protocol P Variables x_p ∈ 0..999 Actions A :: true --> x_p := (x_p + 1) mod 1000";
    let run = "run p.gc -g complete:60 --daemon central --seed 1 --steps 100 --format html";
    let data = data(&Folder::new().with("p.gc", counter).run(run).exits(0).stdout);
    assert_eq!(
        [0, 99, 100].map(|still| trees(&data, 0, still).is_some()),
        [true, false, true]
    );
}

#[test]
fn the_command_to_see_why_asks_for_the_same_claims() {
    let check = "check k-state -g ring:5 --set K=2 --claim convergence --claim 'some privilege'";
    let output = attractor(&format!("{check} --format html")).exits(1);
    assert!(
        output.stderr.contains(&format!("  attractor {check}\n")),
        "{}",
        output.stderr
    );
}

#[test]
fn long_names_with_one_prefix_differ_in_a_figure() {
    let graph = "graph { router_in_the_main_building_1 -- router_in_the_main_building_2 }";
    let output = Folder::new()
        .with("g.dot", graph)
        .run("run tc -g g.dot --seed 1 --at 0 --format svg");
    let names: Vec<String> = texts(&output.stdout)
        .into_iter()
        .filter(|text| text.starts_with("router"))
        .collect();
    assert_eq!(names, ["router_…ain_building_1", "router_…ain_building_2"]);
}
