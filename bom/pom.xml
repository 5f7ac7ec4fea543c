<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: whoever imports this would get its versions of Netty, Jackson and JUnit too. -->
  <groupId>dev.ashlar</groupId>
  <artifactId>ashlar-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Ashlar BOM</name>
  <description>One version for all of Ashlar's modules.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.ashlar</groupId>
        <artifactId>ashlar-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ashlar</groupId>
        <artifactId>ashlar-format</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ashlar</groupId>
        <artifactId>ashlar-aggregate</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ashlar</groupId>
        <artifactId>ashlar-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- So that spotless:apply works on the whole tree. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
