//! The `fx` command, with dBASE files among its formats.

use fx_dbf as _;

fn main() -> std::process::ExitCode {
    fx_cli::main()
}
