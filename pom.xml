<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<groupId>io.github.governedpool</groupId>
	<artifactId>governed-pool-parent</artifactId>
	<version>0.1.0-SNAPSHOT</version>
	<packaging>pom</packaging>

	<name>Governed Pool</name>
	<description>Bounded, accounted and observable thread pools for Spring Boot</description>

	<licenses>
		<license>
			<name>Apache-2.0</name>
			<url>https://www.apache.org/licenses/LICENSE-2.0</url>
		</license>
	</licenses>

	<modules>
		<module>governed-pool-autoconfigure</module>
		<module>governed-pool-starter</module>
		<module>governed-pool-sample-app</module>
	</modules>

	<properties>
		<maven.compiler.release>17</maven.compiler.release>
		<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
		<!-- A fixed date in the jars makes the build reproducible. -->
		<project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
		<!-- The library is compiled against the oldest Boot that it serves; the sample runs on the newest. -->
		<boot3.version>3.5.16</boot3.version>
		<boot4.version>4.2.0</boot4.version>
		<guava-oldest.version>27.0-jre</guava-oldest.version>
		<guava-current.version>33.8.0-jre</guava-current.version>
		<spring-boot.version>${boot3.version}</spring-boot.version>
	</properties>

	<dependencyManagement>
		<dependencies>
			<dependency>
				<groupId>org.springframework.boot</groupId>
				<artifactId>spring-boot-dependencies</artifactId>
				<version>${spring-boot.version}</version>
				<type>pom</type>
				<scope>import</scope>
			</dependency>
		</dependencies>
	</dependencyManagement>

	<build>
		<pluginManagement>
			<plugins>
				<plugin>
					<artifactId>maven-clean-plugin</artifactId>
					<version>3.5.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-resources-plugin</artifactId>
					<version>3.5.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-jar-plugin</artifactId>
					<version>3.5.1</version>
				</plugin>
				<plugin>
					<artifactId>maven-install-plugin</artifactId>
					<version>3.2.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-surefire-plugin</artifactId>
					<version>3.6.1</version>
					<configuration>
						<redirectTestOutputToFile>true</redirectTestOutputToFile>
						<systemPropertyVariables>
							<junit.jupiter.execution.timeout.default>3m</junit.jupiter.execution.timeout.default>
						</systemPropertyVariables>
					</configuration>
				</plugin>
				<plugin>
					<artifactId>maven-compiler-plugin</artifactId>
					<version>3.16.0</version>
					<configuration>
						<parameters>true</parameters>
					</configuration>
					<executions>
						<execution>
							<id>default-compile</id>
							<configuration>
								<compilerArgs>
									<arg>-Werror</arg>
									<arg>-Xlint:all,-processing,-classfile,-serial,-try</arg>
									<!-- Otherwise the JVM generates classes for each concatenation, which slows start-up. -->
									<arg>-XDstringConcat=inline</arg>
									<arg>-XDcompilePolicy=simple</arg>
									<arg>--should-stop=ifError=FLOW</arg>
									<arg>-Xplugin:ErrorProne -Xep:EnumOrdinal:OFF -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
								</compilerArgs>
								<annotationProcessorPaths>
									<path>
										<groupId>com.google.errorprone</groupId>
										<artifactId>error_prone_core</artifactId>
										<version>2.42.0</version>
									</path>
									<path>
										<groupId>com.uber.nullaway</groupId>
										<artifactId>nullaway</artifactId>
										<version>0.14.4</version>
									</path>
									<path>
										<groupId>org.springframework.boot</groupId>
										<artifactId>spring-boot-autoconfigure-processor</artifactId>
										<version>${spring-boot.version}</version>
									</path>
									<path>
										<groupId>org.springframework.boot</groupId>
										<artifactId>spring-boot-configuration-processor</artifactId>
										<version>${spring-boot.version}</version>
									</path>
								</annotationProcessorPaths>
							</configuration>
						</execution>
					</executions>
				</plugin>
			</plugins>
		</pluginManagement>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
				<version>0.0.48</version>
				<executions>
					<execution>
						<phase>verify</phase>
						<goals>
							<goal>validate</goal>
						</goals>
					</execution>
				</executions>
			</plugin>
			<plugin>
				<artifactId>maven-checkstyle-plugin</artifactId>
				<version>3.6.0</version>
				<configuration>
					<configLocation>${maven.multiModuleProjectDirectory}/.mvn/checkstyle.xml</configLocation>
					<includeTestSourceDirectory>true</includeTestSourceDirectory>
					<sourceDirectories>${project.build.sourceDirectory}</sourceDirectories>
					<testSourceDirectories>${project.build.testSourceDirectory}</testSourceDirectories>
					<includeResources>false</includeResources>
					<includeTestResources>false</includeTestResources>
				</configuration>
				<dependencies>
					<dependency>
						<groupId>com.puppycrawl.tools</groupId>
						<artifactId>checkstyle</artifactId>
						<version>12.3.1</version>
					</dependency>
				</dependencies>
				<executions>
					<execution>
						<goals>
							<goal>check</goal>
						</goals>
					</execution>
				</executions>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<!-- Builds the sample and starts it: mvn -Psample -->
		<profile>
			<id>sample</id>
			<properties>
				<maven.test.skip>true</maven.test.skip>
				<maven.javadoc.skip>true</maven.javadoc.skip>
			</properties>
			<build>
				<defaultGoal>package</defaultGoal>
			</build>
		</profile>
	</profiles>
</project>
