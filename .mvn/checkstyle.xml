<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These are the rules that it cannot apply. -->
<module name="Checker">
	<property name="charset" value="UTF-8"/>
	<module name="NewlineAtEndOfFile"/>
	<module name="FileLength">
		<property name="max" value="600"/>
	</module>
	<module name="JavadocPackage"/>
	<module name="SuppressionSingleFilter">
		<property name="checks" value="JavadocPackage|MissingJavadocType|HideUtilityClassConstructor"/>
		<property name="files" value="[\\/]src[\\/]test[\\/]"/>
	</module>
	<module name="TreeWalker">
		<module name="AvoidStarImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>
		<module name="IllegalImport"/>
		<module name="ImportOrder">
			<property name="groups" value="/^javax?\./,*,org.springframework"/>
			<property name="separated" value="true"/>
			<property name="option" value="bottom"/>
			<property name="sortStaticImportsAlphabetically" value="true"/>
		</module>
		<module name="MissingJavadocType"/>
		<module name="NeedBraces"/>
		<module name="EmptyCatchBlock"/>
		<module name="EmptyStatement"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="ModifierOrder"/>
		<module name="OneTopLevelClass"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="StringLiteralEquality"/>
		<module name="UnusedLocalVariable"/>
		<module name="ConstantName">
			<property name="format" value="^(logger|[A-Z][A-Z0-9_]*)$"/>
		</module>
		<module name="MemberName"/>
		<module name="MethodName"/>
		<module name="TypeName"/>
		<module name="MethodLength">
			<property name="max" value="60"/>
		</module>
		<module name="TodoComment">
			<property name="format" value="\b(TO-?DO|FIX-?ME)\b"/>
		</module>
	</module>
</module>
