// swift-tools-version:5.9
import PackageDescription

let package = Package(
  name: "Dory",
  platforms: [.macOS(.v13)],
  products: [.library(name: "DoryMac", type: .dynamic, targets: ["DoryMac"])],
  targets: [
    .systemLibrary(name: "DoryInterface", path: "native/interface"),
    .target(name: "DoryMac", dependencies: ["DoryInterface"], path: "native/library"),
    .target(name: "DoryLink", path: "native/link"),
    .testTarget(name: "DoryTests", dependencies: ["DoryInterface", "DoryMac", "DoryLink"], path: "native/tests"),
  ]
)

#if os(macOS)
  package.products.append(.executable(name: "DoryApp", targets: ["DoryApp"]))
  package.targets.append(.executableTarget(name: "DoryApp", dependencies: ["DoryLink"], path: "native/app"))
#endif
