import Foundation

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
    if Refusal.object(reply)?["answer"] != nil { return nil }
    guard let refusal = Refusal(reply) else {
      return Notice(message: "doryd is not answering.", command: "dory daemon start && \(command)")
    }
    return refusal.notice(command: refusal.code.hasPrefix("INTENT_") ? nil : command)
  }
}

/// Blocks for as long as the daemon's prompt is shown.
public func follow(_ url: URL, home: String) -> Notice? {
  guard let link = Link(url) else { return Notice(message: "That is not a link to a Dory approval.", command: nil) }
  return link.notice(for: exchange(link.request, socket: home + "/doryd.sock"))
}
