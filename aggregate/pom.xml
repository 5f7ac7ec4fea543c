<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ashlar</groupId>
    <artifactId>ashlar-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>ashlar-aggregate</artifactId>
  <name>Ashlar aggregate</name>
  <description>Blocked group-by that spills.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ashlar</groupId>
      <artifactId>ashlar-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ashlar</groupId>
      <artifactId>ashlar-format</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ashlar</groupId>
      <artifactId>ashlar-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
