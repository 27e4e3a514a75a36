#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmImageWriter.h>
#include <gdcmJPEGCodec.h>

#include "volume/support/dicom_writer.hpp"

namespace inkvis::test {

void compress_with_gdcm(const std::string& path, const std::string& syntax) {
  gdcm::ImageReader reader;
  reader.SetFileName(path.c_str());
  if (!reader.Read()) throw std::runtime_error("GDCM cannot read " + path);
  const gdcm::TransferSyntax target = gdcm::TransferSyntax::GetTSType(syntax.c_str());
  gdcm::JPEGCodec lossy;
  lossy.SetLossless(false);
  gdcm::ImageChangeTransferSyntax change;
  if (target == gdcm::TransferSyntax::JPEGBaselineProcess1 || target == gdcm::TransferSyntax::JPEGExtendedProcess2_4) {
    change.SetUserCodec(&lossy);
  }
  change.SetTransferSyntax(target);
  change.SetInput(reader.GetImage());
  if (!change.Change()) throw std::runtime_error("GDCM cannot compress " + path);
  gdcm::ImageWriter writer;
  writer.SetFileName(path.c_str());
  writer.SetFile(reader.GetFile());
  writer.SetImage(change.GetOutput());
  if (!writer.Write()) throw std::runtime_error("GDCM cannot write " + path);
}

}  // namespace inkvis::test
