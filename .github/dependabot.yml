version: 2
updates:
  - package-ecosystem: maven
    directory: /
    schedule:
      interval: weekly
    ignore:
      # The library is compiled against Boot 3.5 on purpose; see pom.xml.
      - dependency-name: "org.springframework.boot:*"
        update-types: [version-update:semver-major]
      # Later versions do not run on Java 17.
      - dependency-name: com.google.errorprone:error_prone_core
        versions: [">2.42.0"]
      - dependency-name: com.puppycrawl.tools:checkstyle
        versions: [">=13"]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
