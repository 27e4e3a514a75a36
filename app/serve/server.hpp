// HTTP and the WebSocket, on a thread of their own. One page at a time has the session.
#pragma once

#include <memory>

#include "serve/downloads.hpp"
#include "serve/inbox.hpp"

namespace inkvis::serve {

/// It listens on loopback, and also turns SIGINT, SIGTERM and SIGHUP into an event. A second SIGINT ends the process.
class Server {
 public:
  /// Port 0 picks a free one. With `watches_stdin`, input there, or its end, is an event too. Throws Error.
  Server(int port, bool watches_stdin, Inbox& inbox, const Downloads& downloads);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Tells the page that the session has ended.
  ~Server();

  int port() const;
  const std::string& token() const;

  /// These return at once, and do nothing if that page has gone. Messages keep their order.
  void send_frame(uint64_t page, std::string bytes);
  void send_notice(uint64_t page, const Json& notice);
  void drop(uint64_t page);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace inkvis::serve
