import Foundation

#if os(Linux)
  private let stream = Int32(SOCK_STREAM.rawValue)
#else
  private let stream = SOCK_STREAM
#endif

/// One request and its reply. The writing side stays open, since the daemon takes its end for the caller leaving.
func exchange(_ request: Data, socket path: String) -> Data? {
  var address = sockaddr_un()
  address.sun_family = sa_family_t(AF_UNIX)
  guard path.utf8.count < MemoryLayout.size(ofValue: address.sun_path) else { return nil }
  withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path.utf8) }

  let descriptor = socket(AF_UNIX, stream, 0)
  guard descriptor >= 0 else { return nil }
  let connection = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
  let connected = withUnsafePointer(to: &address) {
    $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
      connect(descriptor, $0, socklen_t(MemoryLayout<sockaddr_un>.size)) == 0
    }
  }
  guard connected, (try? connection.write(contentsOf: request)) != nil else { return nil }
  return try? connection.readToEnd()
}
