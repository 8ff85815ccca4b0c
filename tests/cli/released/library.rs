//! A program that uses every public item of the library, as the releases have them. Add to it, and never change what is here.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;

use git_lore::{Claim, Error, ErrorKind, Memory, Result, run_command_line};

use crate::world::Repo;

fn is_plain_data<T: Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}

fn program() -> Result<()> {
    let _: fn() -> ExitCode = run_command_line;
    let _: Result<(), std::fmt::Error> = Ok(());
    let _ = [
        is_plain_data::<Memory>,
        is_plain_data::<Claim>,
        is_plain_data::<Error>,
        is_plain_data::<ErrorKind>,
    ];
    use ErrorKind::{Damaged, Denied, Input, Io, NewerFormat, NotFound, Remote, Repository};
    let kinds = [Input, NotFound, Denied, Repository, Damaged, NewerFormat, Remote, Io];

    let memory: Memory = Memory::open(std::path::PathBuf::from("."), "docs-bot")?;
    let written: Vec<Claim> = memory.write("server", "port", "3000", &["src/server.js:1-1"])?;
    for claims in [written, memory.search("server port", 5_usize)?, memory.list()?] {
        let [claim] = &claims[..] else { panic!("{claims:?}") };
        let texts: [&str; 3] = [claim.subject(), claim.predicate(), claim.object()];
        let words: [String; 3] = [claim.id(), claim.state(), claim.freshness()];
        assert_eq!(texts, ["server", "port", "3000"]);
        assert_eq!(
            words,
            ["249ccb59c16f91825fa980397b6608a5556d3bfd36c47bb5cd9123791d5b6154", "active", "fresh"]
        );
        assert_eq!(claim.tier(), 1_u8);
    }

    let error: Error = memory.write("", "port", "3000", &[]).unwrap_err();
    let (kind, hint): (ErrorKind, Option<&str>) = (error.kind(), error.hint());
    assert_eq!((kind, hint.is_some()), (kinds[0], true));
    assert_eq!(Memory::open("..", "docs-bot").unwrap_err().kind(), Repository);
    assert!(
        Box::<dyn std::error::Error + Send + Sync>::from(error).to_string().contains("subject")
    );
    Ok(())
}

/// The library reads its process's environment, so the test starts itself again in a sealed world.
#[test]
fn a_program_written_against_the_release_compiles_and_runs() {
    const IS_SEALED: &str = "GIT_LORE_TEST_IS_SEALED";
    if std::env::var_os(IS_SEALED).is_some() {
        return program().unwrap();
    }
    let (repo, tests) = (Repo::project(), std::env::current_exe().unwrap());
    repo.with_env(IS_SEALED, "1")
        .run(tests.to_str().unwrap(), &["released::library::"], "")
        .success();
    assert_eq!(repo.ask("list --agent docs-bot", "subject predicate object"), ["server port 3000"]);
}
