#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &autogate::Environment, _: &mut impl std::io::Write) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
