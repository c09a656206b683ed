import DoryInterface
import Foundation

/// Thrown where Apple's frameworks are absent.
struct Unsupported: Error {}

/// An argument that the frameworks would not survive, or a reply with no room.
struct Malformed: Error {}

let authenticationDomain = "com.apple.LocalAuthentication"

/// One call across the C interface.
struct Call {
  let raw: UnsafeMutablePointer<dory_call>

  subscript(index: Int) -> Data {
    let given = raw.pointee.given
    let argument = [given.0, given.1, given.2][index]
    return argument.bytes.map { Data(bytes: $0, count: argument.size) } ?? Data()
  }

  /// Never empty: LocalAuthentication raises an exception at an empty reason, which would end the daemon.
  func text(_ index: Int) throws -> String {
    guard let text = String(data: self[index], encoding: .utf8), !text.isEmpty else { throw Malformed() }
    return text
  }

  /// Runs the work and turns whatever it throws into numbers, since no Swift error may cross into C.
  static func answer(_ raw: UnsafeMutablePointer<dory_call>, _ work: (Call) throws -> Data) -> Int32 {
    do {
      let reply = try work(Call(raw: raw))
      guard reply.count <= raw.pointee.capacity else { throw Malformed() }
      if !reply.isEmpty { reply.copyBytes(to: raw.pointee.reply, count: reply.count) }
      raw.pointee.size = reply.count
      return Int32(DORY_DONE)
    } catch is Unsupported {
      return Int32(DORY_UNSUPPORTED)
    } catch {
      let failure = error as NSError
      raw.pointee.code = Int32(clamping: failure.code)
      switch failure.domain {
      case authenticationDomain: return Int32(DORY_AUTHENTICATION_ERROR)
      case NSOSStatusErrorDomain: return Int32(DORY_SECURITY_ERROR)
      default: return Int32(DORY_OTHER_ERROR)
      }
    }
  }
}
