// A store on a web server, through libcurl.
#include <curl/curl.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "volume/chunks/store.hpp"
#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kFetchers = 16;
/// Seconds to wait for a connection, and then for any next byte.
constexpr long kPatience = 10;
/// The pauses between them start at 0.2 s, and double.
constexpr int kAttempts = 4;
/// A server that has said nothing for so long is seldom worth more.
constexpr int kAttemptsAtSilence = 2;

using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

/// One request, and what has come back.
class Transfer {
 public:
  Transfer(CURL* curl, StoredPart part, const Progress& progress) : curl_(curl), part_(part), progress_(progress) {}

  void perform(const std::string& url) {
    const std::string range = part_.kind == StoredPart::Kind::last
                                  ? fmt::format("-{}", part_.size)
                                  : fmt::format("{}-{}", part_.offset, part_.offset + part_.size - 1);
    curl_easy_setopt(curl_, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl_, CURLOPT_RANGE, part_.kind == StoredPart::Kind::whole ? nullptr : range.c_str());
    // Some servers send a file gzipped even when they are asked not to.
    curl_easy_setopt(curl_, CURLOPT_ACCEPT_ENCODING, part_.kind == StoredPart::Kind::whole ? "identity" : nullptr);
    curl_easy_setopt(curl_, CURLOPT_WRITEFUNCTION, &Transfer::receive);
    curl_easy_setopt(curl_, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl_, CURLOPT_XFERINFOFUNCTION, &Transfer::is_cancelled);
    curl_easy_setopt(curl_, CURLOPT_XFERINFODATA, this);
    code = curl_easy_perform(curl_);
    if (has_enough_) code = CURLE_OK;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
  }

  /// The first byte, the last byte and the key's length, as a partial answer gives them. The last may be left out.
  std::vector<uint64_t> content_range() const {
    std::vector<uint64_t> numbers;
    if (curl_header* header = nullptr; curl_easy_header(curl_, "Content-Range", 0, CURLH_HEADER, -1, &header) == 0) {
      for (const std::string_view word : words_of(header->value, " -/")) {
        if (const auto number = to_integer(word)) numbers.push_back(*number);
      }
    }
    return numbers;
  }

  CURLcode code = CURLE_OK;
  long status = 0;
  /// The wanted bytes, and how many have come in all.
  std::string body;
  uint64_t length = 0;

 private:
  static size_t receive(const char* data, size_t /*one*/, size_t size, Transfer* self) noexcept try {
    return self->take({data, size}) ? size : 0;
  } catch (const std::bad_alloc&) {
    return 0;
  }

  static int is_cancelled(const Transfer* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return self->progress_.cancelled() ? 1 : 0;
  }

  /// Returns whether to go on. A server may ignore the range, and send all of the key.
  bool take(std::string_view bytes) {
    constexpr uint64_t kLongestRefusal = 1 << 20;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
    const uint64_t before = std::exchange(length, length + bytes.size());
    if (status != 200 && status != 206) {
      has_enough_ = length > kLongestRefusal;
    } else if (status == 206 || part_.kind == StoredPart::Kind::whole) {
      body += bytes;
      has_enough_ = length > part_.size;
    } else if (part_.kind == StoredPart::Kind::range) {
      bytes.remove_prefix(std::min<uint64_t>(part_.offset - std::min(before, part_.offset), bytes.size()));
      body += bytes.substr(0, part_.size - body.size());
      has_enough_ = body.size() == part_.size;
    } else {
      body += bytes;
      if (body.size() > 2 * part_.size) body.erase(0, body.size() - part_.size);
    }
    return !has_enough_;
  }

  CURL* curl_;
  StoredPart part_;
  const Progress& progress_;
  bool has_enough_ = false;
};

bool may_pass(const Transfer& transfer) {
  if (transfer.code == CURLE_OK) return transfer.status == 408 || transfer.status == 429 || transfer.status >= 500;
  constexpr CURLcode kPassing[] = {CURLE_COULDNT_CONNECT, CURLE_OPERATION_TIMEDOUT, CURLE_PARTIAL_FILE,
                                   CURLE_GOT_NOTHING,     CURLE_SEND_ERROR,         CURLE_RECV_ERROR,
                                   CURLE_HTTP2,           CURLE_HTTP2_STREAM,       CURLE_SSL_CONNECT_ERROR};
  return std::ranges::count(kPassing, transfer.code) != 0;
}

class HttpStore final : public Store {
 public:
  /// A query, such as a signature, goes with every key.
  explicit HttpStore(std::string_view url) {
    [[maybe_unused]] static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
    url = url.substr(0, url.find('#'));
    base_ = url.substr(0, url.find('?'));
    query_ = url.substr(base_.size());
    for (size_t space = 0; (space = base_.find(' ')) != std::string::npos;) base_.replace(space, 1, "%20");
    while (base_.ends_with('/')) base_.pop_back();
  }

  std::optional<std::span<std::byte>> get(const std::string& key, StoredPart part, Buffer& buffer,
                                          const Progress& progress) const override {
    Handle curl = take_handle();
    const Transfer transfer = with_retries(curl.get(), url_of(curl.get(), key), part, progress);
    const std::vector<uint64_t> range = transfer.content_range();
    give_back(std::move(curl));
    if (transfer.status == 404) return std::nullopt;
    if (transfer.status == 416) fail_truncated("it ends before byte {}", part.offset + part.size);
    if (transfer.status == 200) {
      locate(part, transfer.length);
    } else if (transfer.status == 206 && part.kind != StoredPart::Kind::whole) {
      const uint64_t offset = range.size() == 3 ? locate(part, range[2]) : part.offset;
      const bool is_placed = range.size() == 3 || (range.size() == 2 && part.kind == StoredPart::Kind::range);
      if (!is_placed || range[0] != offset || transfer.length != part.size)
        fail("the server sent other bytes than those asked for; download the store, and open that");
    } else if (transfer.status == 401 || transfer.status == 403) {
      throw Forbidden(fmt::format("the server refused it with HTTP {}; check the address, and that the store is public",
                                  transfer.status));
    } else {
      fail("the server answered HTTP {}; check the address, or try again later", transfer.status);
    }
    const size_t size = std::min<uint64_t>(transfer.body.size(), part.size);
    const std::span bytes(buffer.reserve_for<std::byte>(size), size);
    std::ranges::copy(std::as_bytes(std::span(transfer.body)).last(size), bytes.begin());
    return bytes;
  }

  size_t fetchers() const override { return kFetchers; }

 private:
  static Transfer with_retries(CURL* curl, const std::string& url, StoredPart part, const Progress& progress) {
    for (int attempt = 1;; ++attempt) {
      Transfer transfer(curl, part, progress);
      transfer.perform(url);
      if (progress.cancelled()) throw Cancelled();
      if (may_pass(transfer) &&
          attempt < (transfer.code == CURLE_OPERATION_TIMEDOUT ? kAttemptsAtSilence : kAttempts)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100 << attempt));
        continue;
      }
      if (transfer.code == CURLE_OK) return transfer;
      if (transfer.code == CURLE_PEER_FAILED_VERIFICATION || transfer.code == CURLE_SSL_CACERT_BADFILE) {
        fail(
            "the server's certificate could not be verified ({}); check the address, or set SSL_CERT_FILE to a file "
            "with its authority's certificate",
            curl_easy_strerror(transfer.code));
      }
      fail("it could not be fetched ({}); check the address and the network, and try again",
           curl_easy_strerror(transfer.code));
    }
  }

  std::string url_of(CURL* curl, const std::string& key) const {
    std::string url = base_;
    for (const std::string_view name : words_of(key, "/")) {
      const std::unique_ptr<char, decltype(&curl_free)> escaped(
          curl_easy_escape(curl, name.data(), static_cast<int>(name.size())), curl_free);
      if (!escaped) throw std::bad_alloc();
      url.append("/").append(escaped.get());
    }
    return url + query_;
  }

  /// Each keeps its connection open between requests.
  Handle take_handle() const {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      Handle curl = std::move(idle_.back());
      idle_.pop_back();
      return curl;
    }
    Handle handle(curl_easy_init(), curl_easy_cleanup);
    CURL* curl = handle.get();
    if (curl == nullptr) throw std::bad_alloc();
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, lowered(base_).starts_with("https") ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kPatience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kPatience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 16L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "inkvis");
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    return handle;
  }

  void give_back(Handle curl) const {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(curl));
  }

  std::string base_, query_;
  mutable std::mutex mutex_;
  mutable std::vector<Handle> idle_;
};

}  // namespace

SharedStore open_http_store(const std::string& url) { return std::make_shared<const HttpStore>(url); }

}  // namespace inkvis::io
