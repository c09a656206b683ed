// What Dory.app does with a link, without its windows. Usage: follow-link <url> <Dory home>
import Foundation

@main enum FollowLink {
  static func main() {
    guard let notice = follow(URL(string: CommandLine.arguments[1])!, home: CommandLine.arguments[2]) else { return }
    print(notice.message, notice.command ?? "", separator: "\n")
  }
}
