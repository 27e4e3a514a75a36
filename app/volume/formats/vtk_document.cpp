#include "volume/formats/vtk_document.hpp"

#include <vtkCallbackCommand.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLParser.h>

#include "inkvis/core/progress.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kXmlChunkBytes = size_t{64} << 10;
constexpr size_t kDeepest = 64;
/// Zlib blocks larger than this are streamed rather than held whole.
constexpr uint64_t kLargeBlock = uint64_t{16} << 20;

/// An object with an observer reports to it, and not to the console.
void silence(vtkObject& object) {
  const vtkNew<vtkCallbackCommand> ignore;
  object.AddObserver(vtkCommand::ErrorEvent, ignore);
  object.AddObserver(vtkCommand::WarningEvent, ignore);
}

/// Builds the tree of elements, up to the appended data, which is not XML.
class TreeBuilder final : public vtkXMLParser {
 public:
  static TreeBuilder* New() {  // NOLINT(readability-identifier-naming): VTK's name for it
    auto* builder = new TreeBuilder;
    builder->InitializeObjectBase();
    return builder;
  }

  XmlElement top;
  bool finished = false, too_deep = false;

 private:
  void StartElement(const char* name, const char** attributes) override {
    too_deep |= open_.size() > kDeepest;
    if (finished || too_deep) return;
    XmlElement& element = open_.back()->children.emplace_back();
    element.name = name;
    element.offset = GetXMLByteIndex();
    for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
    open_.push_back(&element);
    finished = element.name == "AppendedData";
  }

  void EndElement(const char* /*name*/) override {
    if (finished || too_deep) return;
    open_.pop_back();
    finished = open_.size() == 1;
  }

  std::vector<XmlElement*> open_{&top};
};

/// The offset just after the first `mark` from `start` on.
uint64_t after(Bytes& bytes, uint64_t start, char mark) {
  for (std::string text; !(text = bytes.read_text(start, 4096)).empty(); start += text.size()) {
    if (const size_t found = text.find(mark); found != std::string::npos) return start + found + 1;
  }
  fail_truncated("it ends before its data");
}

/// Where an array's compressed blocks lie in its decoded bytes.
struct BlockTable {
  std::string compressor;
  uint64_t block_size = 0, total = 0;
  /// One more than there are blocks.
  std::vector<uint64_t> starts;
};

class Blocks final : public Bytes {
 public:
  Blocks(BytesOpener open, std::shared_ptr<const BlockTable> table)
      : open_(std::move(open)), packed_(open_()), table_(std::move(table)) {
    if (table_->compressor == "vtkLZ4DataCompressor") compressor_ = vtkSmartPointer<vtkLZ4DataCompressor>::New();
    if (table_->compressor == "vtkLZMADataCompressor") compressor_ = vtkSmartPointer<vtkLZMADataCompressor>::New();
    if (compressor_) silence(*compressor_);
  }

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    size_t done = 0;
    while (done < out.size() && offset + done < table_->total) {
      const size_t block = (offset + done) / table_->block_size;
      const uint64_t within = (offset + done) % table_->block_size;
      const uint64_t size = std::min(table_->block_size, table_->total - block * table_->block_size);
      const auto part = out.subspan(done, std::min(out.size() - done, size - within));
      if (part.size() == size && size <= kLargeBlock) {
        decode(block, part);
      } else {
        partly_read(block, size).read(within, part);
      }
      done += part.size();
    }
    return done;
  }

  uint64_t capacity() const override { return table_->total; }
  void verify() override {
    if (current_) current_->verify();
  }

 private:
  Bytes& partly_read(size_t block, uint64_t size) {
    if (current_ && block == current_block_) return *current_;
    verify();
    current_.reset();
    if (size > kLargeBlock && !compressor_) {
      const uint64_t start = table_->starts[block];
      current_ = decompressed(part_of(open_(), start, table_->starts[block + 1] - start), Compression::wrapped_deflate);
    } else {
      const std::span whole(held_.reserve_for<std::byte>(checked_piece(size)), size);
      decode(block, whole);
      current_ = in_memory(whole);
    }
    current_block_ = block;
    return *current_;
  }

  void decode(size_t block, std::span<std::byte> out) {
    const size_t size = checked_piece(table_->starts[block + 1] - table_->starts[block]);
    const std::span input(input_.reserve_for<std::byte>(size), size);
    packed_->read(table_->starts[block], input);
    if (!compressor_) {
      const BytesPointer plain = decompressed(in_memory(input), Compression::wrapped_deflate);
      plain->read(0, out);
      plain->verify();
    } else if (size == 0 || compressor_->Uncompress(input_.as<uint8_t>(), size, reinterpret_cast<uint8_t*>(out.data()),
                                                    out.size()) != out.size()) {
      fail_damaged("compressed block {} is corrupt", block);
    }
  }

  BytesOpener open_;
  BytesPointer packed_;
  std::shared_ptr<const BlockTable> table_;
  /// Null for zlib.
  vtkSmartPointer<vtkDataCompressor> compressor_;
  Buffer input_, held_;
  BytesPointer current_;
  size_t current_block_ = 0;
};

/// The sizes that come before an array's data.
class SizeReader {
 public:
  SizeReader(Bytes& bytes, const XmlElement& root)
      : bytes_(bytes),
        width_(root.get("header_type") == "UInt64" ? 8 : 4),
        big_(root.get("byte_order") == "BigEndian") {}

  std::vector<uint64_t> next(uint64_t count) {
    bytes_.require(sum({offset_, product({count, width_})}));
    std::vector<std::byte> raw(count * width_);
    bytes_.read(offset_, raw);
    offset_ += raw.size();
    std::vector<uint64_t> sizes(count);
    for (size_t i = 0; i < count; ++i) {
      sizes[i] = width_ == 8 ? value_at<uint64_t>(&raw[i * 8], big_) : value_at<uint32_t>(&raw[i * 4], big_);
    }
    return sizes;
  }
  uint64_t offset() const { return offset_; }

 private:
  Bytes& bytes_;
  uint64_t width_;
  bool big_;
  uint64_t offset_ = 0;
};

std::shared_ptr<const BlockTable> read_block_table(Bytes& bytes, const XmlElement& root, uint64_t expected) {
  BlockTable table{std::string(root.get("compressor"))};
  if (!is_one_of(table.compressor, {"vtkZLibDataCompressor", "vtkLZ4DataCompressor", "vtkLZMADataCompressor"})) {
    fail("its compressor {} is not supported; save it with zlib, LZ4 or LZMA", quote(table.compressor));
  }
  SizeReader sizes(bytes, root);
  const auto header = sizes.next(3);
  const uint64_t blocks = header[0], last = header[2] == 0 ? header[1] : header[2];
  table.block_size = header[1];
  table.total = blocks == 0 ? 0 : sum({product({blocks - 1, table.block_size}), last});
  if (last > table.block_size || table.total < expected) {
    fail_damaged("an array holds {} bytes where {} are expected", table.total, expected);
  }
  const auto packed_sizes = sizes.next(blocks);
  table.starts = {sizes.offset()};
  for (const uint64_t size : packed_sizes) table.starts.push_back(sum({table.starts.back(), size}));
  bytes.require(table.starts.back());
  constexpr uint64_t kLzmaRatio = 8192;
  const uint64_t ratio = contains(table.compressor, "LZMA") ? kLzmaRatio : kDeflateRatio;
  if (table.total / ratio > table.starts.back()) fail_damaged("its blocks are too small for the size that they claim");
  return std::make_shared<const BlockTable>(std::move(table));
}

}  // namespace

std::string_view XmlElement::get(std::string_view attribute, std::string_view fallback) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? fallback : found->second;
}

std::vector<const XmlElement*> XmlElement::all(std::string_view child) const {
  std::vector<const XmlElement*> found;
  for (const XmlElement& element : children) {
    if (element.name == child) found.push_back(&element);
  }
  return found;
}

const XmlElement& XmlElement::needed(std::string_view child) const {
  const auto found = all(child);
  if (found.empty()) fail_damaged("it has no {} element", quote(child));
  return *found[0];
}

VtkDocument::VtkDocument(const Request& request) : path(request.path) {
  const BytesPointer bytes = open_contents(path);
  const vtkNew<TreeBuilder> builder;
  silence(*builder);
  builder->SetIgnoreCharacterData(1);
  builder->InitializeParser();
  bool well_formed = true;
  uint64_t offset = 0;
  for (std::string text;
       well_formed && !builder->finished && !(text = bytes->read_text(offset, kXmlChunkBytes)).empty();) {
    well_formed = builder->ParseChunk(text.data(), text.size()) != 0 && !builder->too_deep;
    offset += text.size();
    if (request.progress.cancelled()) break;
  }
  builder->CleanupParser();
  request.check_cancelled();
  if (!builder->finished && well_formed) fail_truncated("its XML ends early");
  if (!builder->finished) fail_damaged("its XML is not well formed");
  builder->top.needed("VTKFile");
  root = std::move(builder->top.children[0]);
  if (const auto data = root.all("AppendedData"); !data.empty()) {
    appended = after(*bytes, after(*bytes, data[0]->offset, '>'), '_');
  }
}

VtkExtent extent_in(const XmlElement& element, std::string_view attribute) {
  return VtkExtent::from(reals_of(element.get(attribute), 6, attribute));
}

bool is_empty_piece(const XmlElement& piece) {
  const auto bounds = reals_of(piece.get("Extent", "0 0 0 0 0 0"), 6, "Extent");
  return bounds[1] < bounds[0] || bounds[3] < bounds[2] || bounds[5] < bounds[4];
}

VtkValues values_of(const VtkDocument& document, const XmlElement& array, Stored type, uint64_t count) {
  const std::string_view format = array.get("format");
  if (!is_one_of(format, {"ascii", "binary", "appended"})) fail_damaged("an array has the format {}", quote(format));
  const bool appended = format == "appended";
  const bool base64 = !appended || document.root.needed("AppendedData").get("encoding") == "base64";
  const uint64_t start = appended ? sum({document.appended, count_of(array.get("offset"), "an array's offset")})
                                  : after(*open_contents(document.path), array.offset, '>');
  const auto stored = [path = document.path, start] { return part_of(open_contents(path), start); };
  if (format == "ascii") return {[=] { return from_numbers(stored(), type); }};

  const BytesOpener decoded = [=] { return base64 ? from_base64(stored()) : stored(); };
  const BytesPointer bytes = decoded();
  const uint64_t expected = product({count, size_of(type)});
  const bool big_endian = document.root.get("byte_order") == "BigEndian";
  if (!document.root.get("compressor").empty()) {
    const auto table = read_block_table(*bytes, document.root, expected);
    return {[=] { return std::make_unique<Blocks>(decoded, table); }, big_endian, table->starts.size() - 1};
  }
  SizeReader sizes(*bytes, document.root);
  // A 32-bit size wraps round for a large array, and some writers leave it so.
  if (const uint64_t size = sizes.next(1)[0]; size < expected && size != static_cast<uint32_t>(expected)) {
    fail_damaged("an array holds {} bytes where {} are expected", size, expected);
  }
  return {[=, skip = sizes.offset()] { return part_of(decoded(), skip); }, big_endian};
}

}  // namespace inkvis::io
