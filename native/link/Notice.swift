import Foundation

/// What Dory.app tells the person when what they opened did not end in their own answer.
public struct Notice: Equatable, Sendable {
  public let message: String
  /// What to run instead. It is written here, never taken from what the socket said.
  public let command: String?
}

/// A `dory-error/2`.
struct Refusal {
  let code: String
  let message: String

  static func object(_ json: Data?) -> [String: Any]? {
    json.flatMap { try? JSONSerialization.jsonObject(with: $0) } as? [String: Any]
  }

  init?(_ json: Data?) {
    guard let error = Self.object(json)?["error"] as? [String: Any], let code = error["code"] as? String,
      let message = error["message"] as? String
    else { return nil }
    (self.code, self.message) = (code, message)
  }

  func notice(command: String?) -> Notice? {
    code == "INTENT_DECLINED" ? nil : Notice(message: message, command: command)
  }
}
