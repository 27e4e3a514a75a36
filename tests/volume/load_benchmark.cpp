// Times loading against reading the same file, and against VTK's readers, and measures peak memory.
// Usage: load_benchmark [GiB of the uncompressed volume = 2]. Files go to TMPDIR and are read from the page cache.
#include <sys/resource.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>
#include <vtkDICOMImageReader.h>
#include <vtkImageData.h>
#include <vtkMetaImageReader.h>
#include <vtkNIFTIImageReader.h>
#include <vtkNew.h>
#include <vtkNrrdReader.h>
#include <vtkPNGReader.h>
#include <vtkPNGWriter.h>
#include <vtkTIFFReader.h>
#include <vtkTIFFWriter.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLImageDataWriter.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include "inkvis/core/stopwatch.hpp"
#include "volume/file_source.hpp"
#include "volume/support/dicom_writer.hpp"

namespace inkvis::test {
namespace {

constexpr int kRuns = 5;
constexpr Extent kExtent{512, 512, 256};

using Work = std::function<void()>;

struct Cost {
  double seconds = 0, peak_megabytes = 0;
};

/// A process of its own gives each piece of work its own peak.
Cost run_apart(const Work& work) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  if (fork() == 0) {
    try {
      work();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait3(&status, 0, &usage) < 0 || status != 0) throw std::runtime_error("a step of the benchmark failed");
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
}

/// Medians of runs that alternate, so that both sides meet the same load. This process must open no volume itself: once
/// it has started TBB's threads, the processes that it forks get none.
void compare(const std::string& name, const std::string& path, uint64_t bytes, const char* rival_name,
             const Work& rival) {
  std::vector<double> ours, theirs;
  double peak = 0;
  for (int run = 0; run < kRuns; ++run) {
    const Cost cost = run_apart([&] { load(path); });
    ours.push_back(cost.seconds);
    peak = std::max(peak, cost.peak_megabytes);
    theirs.push_back(run_apart(rival).seconds);
  }
  std::sort(ours.begin(), ours.end());
  std::sort(theirs.begin(), theirs.end());
  std::printf("| %s | %.0f | %.0f | %.3f | %s | %.3f | %.2f |\n", name.c_str(), static_cast<double>(bytes) / 1e6, peak,
              ours[kRuns / 2], rival_name, theirs[kRuns / 2], ours[kRuns / 2] / theirs[kRuns / 2]);
}

template <class Reader>
void compare_with(const std::string& name, const std::string& path, const std::function<void(Reader&)>& aim = {}) {
  compare(name, path, sample_count(kExtent) * sizeof(uint16_t), "VTK", [&] {
    const vtkNew<Reader> reader;
    aim ? aim(*reader) : reader->SetFileName(path.c_str());
    reader->Update();
    if (reader->GetOutput()->GetNumberOfPoints() != sample_count(kExtent))
      throw std::runtime_error("VTK misread " + path);
  });
}

/// Smooth waves under four bits of noise, which compress about as a CT scan does.
Grid scan() {
  Grid grid{kExtent, std::vector<double>(sample_count(kExtent))};
  std::minstd_rand random(1);
  for (size_t i = 0; i < grid.values.size(); ++i) {
    const Double3 at =
        Vec3<size_t>{i % kExtent.x, i / kExtent.x % kExtent.y, i / kExtent.x / kExtent.y}.as<double>() * 0.03;
    grid.values[i] = std::round(std::max(0.0, 1000 * (std::sin(at.x) * std::cos(at.y) + std::sin(at.z)))) +
                     static_cast<double>(random() % 16);
  }
  return grid;
}

void write_inputs(const Folder& folder) {
  const Grid grid = scan();
  const std::string samples = bytes_of<uint16_t>(grid.values), sizes = text_of(grid.sizes());
  folder.write("a.nii.gz", gzipped(nifti_header(grid, 512) + samples));
  folder.write("a.nrrd", "NRRD0004\ntype: ushort\ndimension: 3\nsizes: " + sizes +
                             "\nendian: little\nencoding: gzip\n\n" + gzipped(samples));
  folder.write("a.zraw", zlib_packed(samples));
  folder.write("a.mhd", "NDims = 3\nDimSize = " + sizes +
                            "\nElementType = MET_USHORT\nCompressedData = True\nElementDataFile = a.zraw\n");
  for (int z = 0; z < kExtent.z; ++z)
    folder.write("dicom/" + std::to_string(z), dicom_slice(grid, z).erase(0x00081140).file());

  const vtkNew<vtkImageData> image;
  image->SetDimensions(kExtent.x, kExtent.y, kExtent.z);
  image->AllocateScalars(VTK_UNSIGNED_SHORT, 1);
  samples.copy(static_cast<char*>(image->GetScalarPointer()), samples.size());
  const vtkNew<vtkXMLImageDataWriter> xml;
  xml->SetInputData(image);
  for (const int kind : {1, 2, 3}) {
    xml->SetFileName((folder / (std::to_string(kind) + ".vti")).c_str());
    xml->SetCompressorType(kind == 2 ? vtkXMLWriter::LZ4 : vtkXMLWriter::ZLIB);
    xml->SetEncodeAppendedData(kind == 3);
    xml->Write();
  }
  TIFFSetWarningHandler(nullptr);  // VTK uses the older of the two codes for deflate.
  const vtkNew<vtkTIFFWriter> tiff;
  tiff->SetInputData(image);
  tiff->SetCompressionToDeflate();
  tiff->SetFileName((folder / "a.tif").c_str());
  tiff->Write();
  std::filesystem::create_directory(folder / "png");
  const vtkNew<vtkPNGWriter> png;
  png->SetInputData(image);
  png->SetCompressionLevel(1);
  png->SetFilePrefix((folder / "png/s").c_str());
  png->SetFilePattern("%s%d.png");
  png->Write();
}

void compare_with_reading(int gibibytes) {
  const Folder folder;
  const std::string path = folder / ("a_1024x1024x" + std::to_string(512 * gibibytes) + "_uint16.raw");
  run_apart([&] {
    const std::string block(size_t{1} << 20, 'x');
    std::ofstream file(path);
    for (int i = 0; i < 1024 * gibibytes; ++i) file << block;
  });
  sync();
  const auto size = static_cast<std::streamsize>(std::filesystem::file_size(path));
  compare("uncompressed", path, size, "read into memory",
          [&] { std::ifstream(path).read(Buffer(size).as<char>(), size); });
  compare("uncompressed", path, size, "read and discard", [&] {
    std::string block(size_t{1} << 20, '\0');
    for (std::ifstream file(path); file.read(block.data(), std::ssize(block));) continue;
  });
}

/// Opening a DICOM folder of that many steps, each of 16 slices of 128x128, and then reading one step after another.
void time_dicom_steps(int steps) {
  constexpr Extent kStep{128, 128, 16};
  const Folder folder;
  const Grid grid{kStep, std::vector<double>(sample_count(kStep))};
  for (int z = 0; z < kStep.z; ++z) {
    DataSet slice = dicom_slice(grid, z);
    for (int step = 0; step < steps; ++step) {
      const std::string name = std::to_string(step * kStep.z + z);
      folder.write(name,
                   slice.text(0x00200100, "IS", std::to_string(step + 1)).text(0x00080018, "UI", "1." + name).file());
    }
  }
  Progress progress;
  Stopwatch stopwatch;
  const SharedSource source = open_file_source(folder.path(), {}, progress);
  const double opening = stopwatch.lap();
  std::vector<double> times(100);
  for (int step = 0; step < std::ssize(times); ++step) {
    source->open({.time = step}, progress)->read_all();
    times[step] = stopwatch.lap();
  }
  std::printf("| %d | %.0f | %.2f |\n", steps, opening, median(times));
}

void run(int gibibytes) {
  std::puts(
      "| file | samples, MB | peak, MB | inkvis, s | against | its time, s | ratio |\n|---|---|---|---|---|---|---|");
  compare_with_reading(gibibytes);
  const Folder folder;
  run_apart([&] { write_inputs(folder); });
  sync();
  compare_with<vtkXMLImageDataReader>(".vti, zlib", folder / "1.vti");
  compare_with<vtkXMLImageDataReader>(".vti, LZ4", folder / "2.vti");
  compare_with<vtkXMLImageDataReader>(".vti, zlib in base64", folder / "3.vti");
  compare_with<vtkNIFTIImageReader>(".nii.gz", folder / "a.nii.gz");
  compare_with<vtkNrrdReader>(".nrrd, gzip", folder / "a.nrrd");
  compare_with<vtkMetaImageReader>(".mhd, zlib", folder / "a.mhd");
  compare_with<vtkTIFFReader>(".tif, deflate", folder / "a.tif");
  compare_with<vtkDICOMImageReader>("DICOM slices", folder / "dicom",
                                    [&](auto& reader) { reader.SetDirectoryName((folder / "dicom").c_str()); });
  compare_with<vtkPNGReader>("PNG slices", folder / "png", [&](auto& reader) {
    reader.SetFilePrefix((folder / "png/s").c_str());
    reader.SetFilePattern("%s%d.png");
    reader.SetDataExtent(0, kExtent.x - 1, 0, kExtent.y - 1, 0, kExtent.z - 1);
  });
  std::puts("\n| DICOM steps | opening, ms | one step, ms |\n|---|---|---|");
  for (const int steps : {100, 1000}) time_dicom_steps(steps);
}

}  // namespace
}  // namespace inkvis::test

int main(int count, char** arguments) {
  try {
    inkvis::test::run(count > 1 ? std::stoi(arguments[1]) : 2);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
