#include "serve/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <csignal>
#include <list>
#include <sstream>
#include <thread>

#include "inkvis/core/error.hpp"
#include "render/embedded.hpp"
#include "serve/gate.hpp"

namespace inkvis::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using std::chrono::seconds;

constexpr size_t kMostConnections = 32, kMostHeaderBytes = 16384, kMostQueuedBytes = 64 << 20, kPieceBytes = 256 << 10;
/// To send a request, to take a piece of a response, and to close.
constexpr seconds kRequestTime{5}, kPieceTime{30}, kClosingTime{1};
/// Why a socket is closed. page.html knows the last two.
constexpr uint16_t kDropped = 1008, kTakenOver = 4001, kEnded = 4002;

/// ffmpeg, which outlives a kill, must not hold on to a socket.
void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

/// As RFC 8187 has it, so that no name can end the header or add to it.
std::string attachment(const std::string& name) {
  std::string value = "attachment; filename*=UTF-8''";
  for (const unsigned char c : name)
    value += (c < 128 && std::isalnum(c) != 0) || c == '.' ? std::string(1, c) : fmt::format("%{:02X}", c);
  return value;
}

class Connection;

}  // namespace

/// But for `port` and `token`, it belongs to the network's thread.
struct Server::State {
  State(Inbox& to, const Downloads& offered) : inbox(to), downloads(offered) {}

  void listen(int wanted_port);
  void accept();
  void admit(Tcp::socket socket);
  void await_signal();
  void stop();
  /// Runs `act` on the network's thread, if that page still has the session.
  void with_page(uint64_t number, std::function<void(Connection&)> act);

  Inbox& inbox;
  const Downloads& downloads;
  const std::string token = random_token();
  int port = 0;
  asio::io_context context{1};
  Tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
  asio::signal_set signals{context, SIGINT, SIGTERM};
  asio::posix::stream_descriptor input{context};
  /// Oldest first. Each lives for as long as it waits for something.
  std::list<std::weak_ptr<Connection>> connections;
  /// The one that has the session, its number, and its tab's.
  std::shared_ptr<Connection> page;
  uint64_t page_number = 0, tab = 0;
  std::thread thread;
};

namespace {

/// One request and its response, or a WebSocket.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Server::State& server, Tcp::socket socket)
      : server_(server), stream_(std::move(socket)), timer_(server.context) {}

  void read_request() {
    parser_.header_limit(kMostHeaderBytes);
    allow(kRequestTime);
    http::async_read_header(socket(), buffer_, parser_, then(&Connection::answer));
  }

  bool is_open() { return socket().is_open(); }
  bool is_owners() const { return is_owners_; }

  void abort() {
    give_up_session();
    ErrorCode ignored;
    socket().close(ignored);
  }

  void refuse(int status, const std::string& reason) { respond(status, "text/plain; charset=utf-8", reason + "\n"); }

  void send(std::string bytes, bool is_binary) {
    queued_bytes_ += bytes.size();
    if (queued_bytes_ > kMostQueuedBytes) return abort();
    queue_.emplace_back(std::move(bytes), is_binary);
    if (queue_.size() == 1) write_message();
  }

  void close(uint16_t why) {
    give_up_session();
    allow(kClosingTime);
    stream_.async_close(websocket::close_reason(why), [self = shared_from_this()](ErrorCode) { self->abort(); });
  }

 private:
  /// All handlers have this one type, so that each of Beast's operations is compiled once.
  std::function<void(ErrorCode, size_t)> then(void (Connection::*next)(ErrorCode)) {
    return [self = shared_from_this(), next](ErrorCode error, size_t /*bytes*/) { ((*self).*next)(error); };
  }

  Tcp::socket& socket() { return stream_.next_layer(); }
  bool has_session() const { return server_.page.get() == this; }

  void give_up_session() {
    if (!has_session()) return;
    server_.inbox.put({Event::Kind::went, server_.page_number});
    server_.page.reset();
  }

  /// The connection is aborted after this time, unless it is allowed more first.
  void allow(seconds time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](ErrorCode error) {
      if (const auto self = weak.lock(); self && !error) self->abort();
    });
  }

  void answer(ErrorCode error) {
    if (error == http::error::header_limit || error == http::error::buffer_overflow)
      return refuse(431, "The request's headers are too long.");
    if (error) return refuse(400, "This is not a request that inkvis understands.");
    const auto& asked = parser_.get();
    Request request{std::string(asked.method_string()), std::string(asked.target())};
    request.is_upgrade = websocket::is_upgrade(asked);
    for (const auto& field : asked) {
      if (field.name() == http::field::host) request.hosts.emplace_back(field.value());
      if (field.name() == http::field::origin) request.origins.emplace_back(field.value());
    }
    const Verdict verdict = judge(request, server_.token);
    is_owners_ = verdict.route != Route::refused;
    switch (verdict.route) {
      case Route::refused: return refuse(verdict.status, verdict.reason);
      case Route::page: return respond(200, "text/html; charset=utf-8", std::string(embedded_file("page.html")));
      case Route::copied_picture: {
        const std::string png = server_.downloads.copied_picture();
        return png.empty() ? refuse(404, "No picture has been copied.") : respond(200, "image/png", png);
      }
      case Route::download:
        download_ = server_.downloads.open(verdict.number);
        return download_.file
                   ? respond(200, "application/octet-stream", "")
                   : refuse(404, "This session has not written that file, or it has changed. Save it again.");
      case Route::socket:
        return stream_.async_accept(asked, [self = shared_from_this(), verdict](ErrorCode failed) {
          if (!failed) self->take_session(verdict);
        });
    }
  }

  void respond(int status, const char* type, const std::string& body) {
    http::response_header<> header;
    header.result(status);
    header.set(http::field::content_type, type);
    header.set(http::field::content_length, std::to_string(download_.file ? download_.bytes : body.size()));
    header.set(http::field::connection, "close");
    if (download_.file) header.set(http::field::content_disposition, attachment(download_.name));
    if (status == 405) header.set(http::field::allow, "GET");
    // Every address holds the token.
    header.set(http::field::cache_control, "no-store");
    header.set("Referrer-Policy", "no-referrer");
    header.set("X-Content-Type-Options", "nosniff");
    header.set("Content-Security-Policy",
               "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
               "connect-src 'self'; base-uri 'none'; form-action 'none'");
    piece_ = (std::ostringstream() << header << body).str();
    write_piece();
  }

  void write_piece() {
    allow(is_owners_ ? kPieceTime : kClosingTime);
    asio::async_write(socket(), asio::buffer(piece_), then(&Connection::go_on_responding));
  }

  void go_on_responding(ErrorCode error) {
    if (error) return;
    piece_.resize(download_.file ? std::min<uint64_t>(download_.bytes, kPieceBytes) : 0);
    if (download_.file) piece_.resize(std::fread(piece_.data(), 1, piece_.size(), download_.file.get()));
    download_.bytes -= piece_.size();
    if (!piece_.empty()) return write_piece();
    is_owners_ = false;
    allow(kClosingTime);
    socket().shutdown(Tcp::socket::shutdown_send, error);
    discard_input(error);
  }

  /// To close on input that is unread would reset the connection, and the client might lose the response.
  void discard_input(ErrorCode error) {
    piece_.resize(kMostHeaderBytes);
    if (!error) socket().async_read_some(asio::buffer(piece_), then(&Connection::discard_input));
  }

  void take_session(const Verdict& verdict) {
    if (!server_.acceptor.is_open()) return close(kEnded);
    if (server_.page && verdict.is_reconnecting && verdict.number != server_.tab) return close(kTakenOver);
    if (const auto earlier = server_.page) earlier->close(kTakenOver);
    timer_.cancel();
    server_.page = shared_from_this();
    server_.tab = verdict.number;
    server_.inbox.put({Event::Kind::came, ++server_.page_number});
    stream_.read_message_max(kMostMessageBytes);
    stream_.auto_fragment(false);
    read_message();
  }

  void read_message() {
    buffer_.clear();
    stream_.async_read(buffer_, then(&Connection::take_message));
  }

  void take_message(ErrorCode error) {
    if (!has_session()) return;
    if (error) return abort();
    const std::string_view text(static_cast<const char*>(buffer_.data().data()), buffer_.size());
    const std::optional<Message> message = stream_.got_text() ? parse_message(text) : std::nullopt;
    if (!message || !server_.inbox.put({Event::Kind::message, server_.page_number, *message})) return close(kDropped);
    read_message();
  }

  void write_message() {
    stream_.binary(queue_.front().second);
    stream_.async_write(asio::buffer(queue_.front().first), then(&Connection::go_on_writing));
  }

  void go_on_writing(ErrorCode error) {
    if (!has_session()) return;
    if (error) return abort();
    queued_bytes_ -= queue_.front().first.size();
    queue_.pop_front();
    if (!queue_.empty()) write_message();
  }

  Server::State& server_;
  websocket::stream<Tcp::socket, false> stream_;
  asio::steady_timer timer_;
  boost::beast::flat_buffer buffer_{kMostHeaderBytes + kMostMessageBytes};
  http::request_parser<http::empty_body> parser_;
  /// Whether it has shown the token, and is not done.
  bool is_owners_ = false;
  /// What is being written of a response. `download_` counts the bytes that are still to be read.
  std::string piece_;
  Downloads::Opened download_;
  /// Messages, and whether each is binary. The first is being written.
  std::deque<std::pair<std::string, bool>> queue_;
  size_t queued_bytes_ = 0;
};

}  // namespace

void Server::State::listen(int wanted_port) try {
  acceptor = Tcp::acceptor(context, {asio::ip::address_v4::loopback(), static_cast<uint16_t>(wanted_port)});
  keep_from_children(acceptor.native_handle());
  port = acceptor.local_endpoint().port();
} catch (const boost::system::system_error& error) {
  throw Error(fmt::format("port {} cannot be used: {}; choose another, or 0 for any that is free", wanted_port,
                          error.code().message()));
}

void Server::State::accept() {
  acceptor.async_accept([this](ErrorCode error, Tcp::socket socket) {
    if (!acceptor.is_open()) return;
    if (!error) return admit(std::move(socket)), accept();
    // The process may be out of descriptors for now.
    pause.expires_after(kClosingTime);
    pause.async_wait([this](ErrorCode) { accept(); });
  });
}

void Server::State::admit(Tcp::socket socket) {
  ErrorCode ignored;
  socket.set_option(Tcp::no_delay(true), ignored);
  keep_from_children(socket.native_handle());
  const auto added = std::make_shared<Connection>(*this, std::move(socket));
  connections.remove_if([](const auto& one) { return one.expired() || !one.lock()->is_open(); });
  // A stranger makes way, so that other users of this machine cannot keep the owner out.
  const auto stranger = std::ranges::find_if(connections, [](const auto& one) { return !one.lock()->is_owners(); });
  const bool is_full = connections.size() >= kMostConnections;
  if (is_full && stranger != connections.end()) stranger->lock()->abort();
  const auto owners = std::ranges::count_if(connections, [](const auto& one) { return one.lock()->is_owners(); });
  connections.push_back(added);
  if (std::cmp_less(owners, kMostConnections)) return added->read_request();
  added->refuse(503, "inkvis has too many connections. Let a download end first.");
}

void Server::State::await_signal() {
  signals.async_wait([this](ErrorCode error, int number) {
    if (error || !acceptor.is_open()) return;
    // The others stay caught, since a terminal that closes sends two.
    if (number == SIGINT) signals.remove(SIGINT);
    inbox.put({Event::Kind::interrupted});
    await_signal();
  });
}

void Server::State::stop() {
  ErrorCode ignored;
  acceptor.close(ignored);
  signals.cancel(ignored);
  input.close(ignored);
  pause.cancel();
  for (const auto& weak : connections) {
    if (const auto one = weak.lock()) one == page ? one->close(kEnded) : one->abort();
  }
}

void Server::State::with_page(uint64_t number, std::function<void(Connection&)> act) {
  asio::post(context, [this, number, work = std::move(act)] {
    if (const auto held = page; held && number == page_number) work(*held);
  });
}

Server::Server(int port, bool watches_stdin, Inbox& inbox, const Downloads& downloads)
    : state_(std::make_unique<State>(inbox, downloads)) {
  State& state = *state_;
  state.listen(port);
  state.accept();
  // Under nohup it stays ignored.
  if (struct sigaction now{}; sigaction(SIGHUP, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
    state.signals.add(SIGHUP);
  state.await_signal();
  if (watches_stdin) {
    state.input.assign(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    state.input.async_wait(asio::posix::descriptor_base::wait_read, [&state](ErrorCode error) {
      if (!error) state.inbox.put({Event::Kind::abandoned});
    });
  }
  state.thread = std::thread([&state] { state.context.run(); });
}

Server::~Server() {
  asio::post(state_->context, [this] { state_->stop(); });
  state_->thread.join();
}

int Server::port() const { return state_->port; }
const std::string& Server::token() const { return state_->token; }

void Server::send_frame(uint64_t page, std::string bytes) {
  state_->with_page(page, [frame = std::move(bytes)](Connection& to) mutable { to.send(std::move(frame), true); });
}

void Server::send_notice(uint64_t page, const Json& notice) {
  state_->with_page(page, [text = json_text(notice)](Connection& to) { to.send(text, false); });
}

void Server::drop(uint64_t page) {
  state_->with_page(page, [](Connection& it) { it.close(kDropped); });
}

}  // namespace inkvis::serve
