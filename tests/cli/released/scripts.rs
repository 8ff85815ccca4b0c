//! Programs that were written against the release, run with this version.

use super::{Version, given, released_file};
use crate::world::World;

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_tour_of_the_release_passes() {
    let place =
        World::new().dir("tour").with_env("GIT_LORE", Version::Current.program().to_str().unwrap());
    place
        .run("bash", &[&released_file("examples/tour.sh")], "")
        .success()
        .says("every step did what it said");
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_mcp_client_of_the_release_passes() {
    let (python, program) = (given("GIT_LORE_PYTHON"), Version::Current.program());
    let args = [&released_file("tests/mcp_client.py"), program.to_str().unwrap()];
    World::new().dir("client").run(python.to_str().unwrap(), &args, "").success().says(": ok");
}
