#[derive(clap::Subcommand)]
pub enum Args {}

pub fn run(_: &Args, _: &mut impl std::io::Write) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
