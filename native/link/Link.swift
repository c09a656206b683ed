import Foundation

/// What Dory.app tells the person when a link did not end in their answer.
public struct Notice: Equatable, Sendable {
  public let message: String
  /// What to run instead. It is made from the link's checked id, never from what the socket said.
  public let command: String?
}

/// `dory://approve/<intent>`. Any program can open one, so it carries an id and can only ask the daemon to prompt.
struct Link {
  let intent: String

  init?(_ url: URL) {
    let text = url.absoluteString
    guard text.range(of: #"\Adory://approve/int_[a-z0-9]{1,64}/?\z"#, options: .regularExpression) != nil
    else { return nil }
    intent = url.lastPathComponent
  }

  var request: Data {
    Data((#"{"protocol":1,"verb":"approver sign","input":{"intents":["\#(intent)"],"link":true}}"# + "\n").utf8)
  }

  /// Nil once the person has approved or declined, as they know what they did.
  func notice(for reply: Data?) -> Notice? {
    let command = "dory approve \(intent)"
    let body = reply.flatMap { try? JSONSerialization.jsonObject(with: $0) } as? [String: Any]
    if body?["answer"] != nil { return nil }
    guard let error = body?["error"] as? [String: Any], let message = error["message"] as? String else {
      return Notice(message: "doryd is not answering.", command: "dory daemon start && \(command)")
    }
    let code = error["code"] as? String ?? ""
    if code == "INTENT_DECLINED" { return nil }
    return Notice(message: message, command: code.hasPrefix("INTENT_") ? nil : command)
  }
}

/// Blocks for as long as the daemon's prompt is shown.
public func follow(_ url: URL, home: String) -> Notice? {
  guard let link = Link(url) else { return Notice(message: "That is not a link to a Dory approval.", command: nil) }
  return link.notice(for: exchange(link.request, socket: home + "/doryd.sock"))
}
