//! The writer of Arrow IPC streams.

use std::io::{BufWriter, Write};

use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use crate::plugin::{Writer, WriterInfo};
use crate::{Dataset, Error, ErrorKind, Result, register};

struct ArrowStream;

register!(writer ArrowStream);

impl Writer for ArrowStream {
    fn info(&self) -> WriterInfo {
        WriterInfo {
            id: "arrow",
            description: "an Arrow IPC stream",
            extensions: &["arrow", "arrows"],
            is_binary: true,
        }
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        let mut writer =
            StreamWriter::try_new(BufWriter::with_capacity(16 << 10, out), &dataset.schema()).map_err(failed)?;
        dataset.encode(|batch| batch.to_arrow(), |batch| writer.write(&batch).map_err(failed))?;
        Ok(writer.into_inner().map_err(failed)?.flush()?)
    }
}

fn failed(error: ArrowError) -> Error {
    match error {
        ArrowError::IoError(_, error) => error.into(),
        error => Error::new(ErrorKind::Io, format!("the Arrow stream cannot be written: {error}")),
    }
}
