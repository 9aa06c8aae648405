//! `--shard`, `--results` and `merge`.

use std::process::{Command, Stdio};

use crate::support::{Folder, attractor, repository};

const CAMPAIGN: &str = "stats tc-errata -g ring:4..5 -g gnp:5,0.6 --trials 10 --linger 30 --seed 7";
const SWEEP: &str =
    "check k-state -g ring:3..4 --set K=2..4 --daemon central,distributed --worst steps";

/// A folder with the files `1` to `N`.
fn sharded(command: &str, shards: u32) -> Folder {
    let shard = |index| attractor(&format!("{command} --shard {index}/{shards}")).stdout;
    (1..=shards).fold(Folder::new(), |folder, index| {
        folder.with(&index.to_string(), shard(index))
    })
}

#[test]
fn threads_and_shards_give_the_same_bytes() {
    let search = "stats k-state -g ring:4..5 --precision 10% --trials 8 --search rounds --effort 0.02 --seed 1";
    let recovery = "stats dolev-bfs -g path:5 --faults 1,2 --trials 9 --seed 1";
    let alone = "check k-state -g ring:4 --set K=2";
    let skipping = "check k-state -g all:3..4";
    for (command, formats) in [
        (CAMPAIGN, &["text", "json", "csv"][..]),
        (search, &["json"]),
        (recovery, &["csv"]),
        ("stats herman -g ring:3..9+2 --trials 3 --seed 1", &["json"]),
        (SWEEP, &["text", "json"]),
        (alone, &["text"]),
        (skipping, &["text"]),
    ] {
        let folder = sharded(&format!("{command} --format {}", formats[0]), 3);
        for (place, format) in formats.iter().enumerate() {
            let whole = attractor(&format!(
                "{command} --format {format} --threads {}",
                1 + place
            ));
            let flag = if place == 0 {
                String::new()
            } else {
                format!("--format {format}")
            };
            assert!(
                whole.status < 2 && !whole.stdout.is_empty(),
                "{}",
                whole.stderr
            );
            assert_eq!(
                folder
                    .run(&format!("merge 3 1 2 {flag}"))
                    .exits(whole.status)
                    .stdout,
                whole.stdout,
                "{command}"
            );
        }
    }
}

#[test]
fn merge_draws_and_saves_what_the_whole_campaign_does() {
    let folder = sharded(CAMPAIGN, 2);
    folder
        .run(&format!("{CAMPAIGN} --plot whole.svg --save whole"))
        .exits(1);
    folder
        .pipe(
            "merge - --plot merged.svg --save merged",
            &(folder.read("2") + &folder.read("1")),
        )
        .exits(1);
    assert_eq!(folder.read("merged.svg"), folder.read("whole.svg"));
    assert_eq!(
        folder.read("merged/1-section-6.jsonl"),
        folder.read("whole/1-section-6.jsonl")
    );
}

#[test]
fn a_file_that_was_cut_anywhere_is_resumed() {
    for command in [CAMPAIGN, SWEEP] {
        let (folder, whole) = (sharded(command, 2), attractor(command));
        let lines = folder.read("1").into_bytes();
        let first = lines.iter().position(|&byte| byte == b'\n').unwrap();
        for cut in [0, 40, first, first + 1, lines.len() - 9] {
            folder.write("1", &lines[..cut]);
            folder
                .run("merge 1 2")
                .exits(2)
                .says("shard 1/2 is missing");
            assert_eq!(
                folder
                    .run(&format!("{command} --shard 1/2 --results 1"))
                    .stdout,
                ""
            );
            assert_eq!(folder.run("merge 1 2").stdout, whole.stdout);
        }
        let done = folder.read("1");
        folder
            .run(&format!("{command} --shard 1/2 --results 1"))
            .says("0 left");
        assert_eq!(folder.read("1"), done);
    }
}

#[test]
fn a_killed_shard_goes_on_where_it_was() {
    let command = "stats k-state -g ring:12 --trials 600 --seed 1 --format json";
    let (folder, resumed) = (
        sharded(command, 4),
        format!("{command} --shard 2/4 --results killed"),
    );
    let mut binary = Command::new(env!("CARGO_BIN_EXE_attractor"));
    let mut child = binary
        .args(resumed.split(' '))
        .current_dir(folder.path())
        .spawn()
        .unwrap();
    let has_begun = || {
        folder
            .path()
            .join("killed")
            .metadata()
            .is_ok_and(|file| file.len() > 0)
    };
    while !has_begun() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    folder.run(&resumed).exits(0);
    for threads in [1, 2] {
        assert_eq!(
            folder.run("merge 1 killed 3 4").stdout,
            attractor(&format!("{command} --threads {threads}")).stdout
        );
    }
}

#[test]
fn a_whole_campaign_resumes_with_the_seed_that_it_drew() {
    for command in [
        "stats herman -g ring:5 --trials 6 --results all",
        "check tc -g gnp:3..4,0.5 --format json --results all",
    ] {
        let folder = Folder::new();
        let whole = folder.run(command).exits(0).stdout;
        folder.write("all", folder.read("all").lines().next().unwrap());
        assert_eq!(
            folder.run(command).says("resuming: 1 job done").stdout,
            whole
        );
        assert_eq!(folder.run("merge all").stdout, whole);
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole() {
    let command = "stats p.gc -g ring:4 --trials 6 --no-claims";
    let folder = Folder::new().with("p.gc", "Protocol P extends \"k-state\"");
    let shard = |name, flags: &str| {
        folder.write(
            name,
            folder.run(&format!("{command} {flags}")).exits(0).stdout,
        )
    };
    shard("1", "--seed 1 --shard 1/2");
    shard("2", "--seed 1 --shard 2/2");
    shard("seed", "--seed 2 --shard 2/2");
    shard("daemon", "--seed 1 --shard 2/2 --daemon synchronous");
    shard("steps", "--seed 1 --shard 2/2 --max-steps 99");
    shard("thirds", "--seed 1 --shard 2/3");
    shard("report", "--seed 1 --format json");
    folder.write(
        "p.gc",
        "Protocol P extends \"k-state\" Actions for p ≠ r Other :: L_p ≠ S_p --> S_p := L_p",
    );
    shard("edited", "--seed 1 --shard 2/2");
    folder.write("check", attractor(&format!("{SWEEP} --shard 2/2")).stdout);
    folder.write(
        "changed",
        folder.read("2").replace("\"steps\":", "\"steps\":1"),
    );
    folder.write(
        "newer",
        folder.read("2").replace("\"version\":1", "\"version\":2"),
    );
    folder.write("empty", "");
    for (files, message) in [
        ("1", "shard 2/2 is missing"),
        ("thirds", "shard 1/3 is missing and shard 3/3 is missing"),
        ("1 2 1", "shard 1/2 is repeated"),
        ("1 seed", "the seeds are 1 and 2"),
        ("1 daemon", "differ in their protocols, networks or flags"),
        ("1 steps", "differ in `--max-steps`"),
        ("1 thirds", "shards 1/2 and 2/3"),
        (
            "1 edited",
            "a protocol, a network, a constant or the version",
        ),
        ("1 check", "the commands are `stats` and `check`"),
        (
            "1 changed",
            "line 1 of `changed` is no result: it has been changed",
        ),
        ("1 newer", "it has version 2"),
        ("1 report", "not written by `--shard`"),
        ("1 p.gc", "it is not JSON"),
        ("empty", "no results"),
        ("1 nowhere", "cannot read `nowhere`"),
    ] {
        assert_eq!(
            folder
                .run(&format!("merge {files}"))
                .exits(2)
                .says(message)
                .stdout,
            ""
        );
    }
    folder.write(
        "windows",
        format!("\u{feff}{}\r\n", folder.read("2").replace('\n', "\r\n")),
    );
    assert_eq!(
        folder
            .run("merge empty 1 windows --format json")
            .exits(0)
            .stdout,
        folder.read("report")
    );
}

#[test]
fn a_file_of_other_results_is_left_as_it_is() {
    let (folder, command) = (
        Folder::new().with("notes", "my notes"),
        "stats tc -g ring:3 --trials 4",
    );
    folder
        .run(&format!("{command} --seed 1 --shard 1/2 --results 1"))
        .exits(0);
    let before = folder.read("1");
    for (flags, message) in [
        ("--seed 2 --shard 1/2 --results 1", "the seeds are 1 and 2"),
        (
            "--seed 1 --shard 2/2 --results 1",
            "it has shard 1/2, and this is 2/2",
        ),
        ("--results notes", "it is not JSON"),
        ("--shard 1/2", "`--shard` needs `--seed`"),
        ("--seed 1 --shard 0/2", "from 1 to N"),
        ("--seed 1 --shard 3/2", "from 1 to N"),
        (
            "--seed 1 --shard 1/2 --plot a.svg",
            "give them to `attractor merge`",
        ),
    ] {
        folder
            .run(&format!("{command} {flags}"))
            .exits(2)
            .says(message);
    }
    assert_eq!(
        (folder.read("1"), folder.read("notes")),
        (before, "my notes".to_owned())
    );
    let held = std::fs::File::open(folder.path().join("1")).unwrap();
    held.lock().unwrap();
    folder
        .run(&format!("{command} --seed 1 --shard 1/2 --results 1"))
        .exits(2)
        .says("another process");
}

/// Runs a script of `docs/experiments.md` under a launcher, and compares its report with that of one process.
fn follow_recipe(launcher: &[&str], script: &str) {
    let (page, folder) = (
        std::fs::read_to_string(repository("docs/experiments.md")).unwrap(),
        Folder::new(),
    );
    for block in page.split("```sh file=").skip(1) {
        let (name, rest) = block.split_once('\n').unwrap();
        folder.write(name, rest.split_once("```").unwrap().0);
    }
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_attractor"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let shell = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        let output = command
            .args(&words[1..])
            .env("PATH", &path)
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    shell(&[launcher, &["bash", "-e", script]].concat());
    assert_eq!(folder.read("report.txt"), shell(&["bash", "campaign.sh"]));
    assert!(
        folder.read("report.txt").contains("Growth")
            && folder.read("rounds.svg").starts_with("<svg")
    );
}

#[test]
#[ignore = "needs GNU parallel"]
fn tool_parallel_follows_the_recipe() {
    follow_recipe(&[], "parallel.sh");
}

#[test]
#[ignore = "needs Slurm and MUNGE"]
fn tool_slurm_follows_the_recipe() {
    follow_recipe(
        &[repository("tests/suite/with-slurm").to_str().unwrap()],
        "slurm.sh",
    );
}
