package jvm

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file is for code that reaches other code without naming it.

// These members stand for the methods of a type that a library finds by their form.
const (
	accessors = "<accessors>"
	factories = "<factories>"
)

// components stands for the classes that a container finds by their annotations.
const components = "<components>"

var (
	// These start a container, or search the class path.
	isScan = lang.Words(`AnalyzeClasses Arquillian ArquillianExtension ClassFileImporter ClassGraph ClassPath ClassPathScanningCandidateComponentProvider
		ComponentScan ContextConfiguration ContextHierarchy Cucumber CucumberOptions DropwizardAppExtension DropwizardAppRule EnableAutoWeld EnableWeld
		GroovyShell Guice IncludeEngines JerseyTest Karate KoinTest MetadataSources Persistence Reflections RobolectricTestRunner ScriptEngineManager
		SeContainerInitializer SelectClasspathResource SelectPackages SpringApplication SpringApplicationBuilder SpringExtension SpringJUnit4ClassRunner
		SpringJUnitConfig SpringJUnitWebConfig SpringRunner SqlSessionFactoryBuilder Weld WeldInitiator WeldJunit5Extension createInjector getPermittedSubclasses
		getSystemJavaCompiler koinApplication runApplication sealedSubclasses startKoin testApplication`)
	isMemberScan = lang.Words(`declaredFunctions declaredMemberFunctions declaredMemberProperties declaredMembers declaredMethods getDeclaredFields
		getDeclaredMethods getFields getMethods memberFunctions memberProperties`)
	isMemberLookup = lang.Words(`findStatic findVirtual getDeclaredField getDeclaredMethod getField getMethod invokeMethod`)
	// These read the properties of a bean, for a library that otherwise reads none.
	readsBeans = lang.Words(`hasNoNullFieldsOrProperties isEqualToComparingFieldByField isEqualToIgnoringGivenFields samePropertyValuesAs
		shouldBeEqualToComparingFields usingRecursiveAssertion usingRecursiveComparison usingRecursiveFieldByFieldElementComparator`)
	convertsText = lang.Words(`CsvFileSource CsvSource FieldSource MethodSource ValueSource`)
)

// useReflection widens for a name that reaches code without naming it.
func (e *extractor) useReflection(symbol int32, name string) {
	switch {
	case isScan(name), isCapital(name) && (strings.HasSuffix(name, "ApplicationContext") || strings.HasSuffix(name, "ContextRunner")),
		strings.HasPrefix(name, "Dagger") && generatedFrom(name) != "":
		e.useContainer(symbol)
	case name == "ServiceLoader", name == "getDeclaredClasses", name == "nestedClasses":
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	case name == "ProcessBuilder", name == "ProcessExecutor":
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	case isMemberScan(name):
		e.UseMember(symbol, "*")
	case readsBeans(name):
		e.UseMember(symbol, accessors)
	case convertsText(name):
		e.UseMember(symbol, factories)
	}
}

// useContainer records code that may make any class of the project, and read any of its resources.
func (e *extractor) useContainer(symbol int32) {
	e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	e.AddText(symbol, "resources/*")
	// A change to a file with tests is not taken for one to "any code".
	e.UseMember(symbol, components)
	e.UseMember(symbol, "*")
}

// useCall widens for a call whose argument says what it reaches. That is missing for a method as a value.
func (e *extractor) useCall(symbol int32, receiver, method string, argument syntax.Node) {
	isLiteral := argument.Kind() == "string_literal" && !strings.Contains(e.Content(argument), "*")
	switch {
	case method == "forName" && lastPart(receiver) != "Charset", method == "loadClass", method == "findClass", method == "getClass" && receiver == "ClassUtils":
		if !isLiteral {
			e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
		}
	case isMemberLookup(method) && !isLiteral && argument.Exists():
		e.UseMember(symbol, "*")
	case method == "exec" && strings.Contains(strings.ToLower(receiver), "runtime"):
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	case method == "load" && lastPart(receiver) == "ServiceLoader":
		if service, _, ok := strings.Cut(strings.Replace(argument.Text(), "::", ".", 1), ".class"); ok {
			e.AddText(symbol, "META-INF/services/*."+lastPart(service))
		}
	}
}

var (
	isDomain = lang.Words(`ch co com de dev edu eu fr gov io it java javax me net nl org uk`)
	// Many projects share each of these.
	isUmbrella = lang.Words(`com.fasterxml com.github com.google com.squareup io.github org.apache org.apache.commons org.eclipse org.springframework`)
	// These call no accessor that they are not told of.
	isPlainLibrary = lang.Words(`com.google.common com.google.errorprone io.kotest io.mockk java javax.annotation javax.inject jakarta.annotation jakarta.inject
		junit kotlin kotlinx.coroutines org.assertj org.easymock org.hamcrest org.jetbrains.annotations org.jspecify org.junit org.mockito org.slf4j org.testng`)
)

// rootOf returns the part of a package that names its project.
func rootOf(pkg string) (root string) {
	for part := range strings.SplitSeq(pkg, ".") {
		if root = lang.Join(root, part); !isDomain(root) && !isUmbrella(root) {
			break
		}
	}
	return root
}

// useLibrary records that code from outside, such as a JSON mapper, may call the accessors of all that it is given.
func (e *extractor) useLibrary(symbol int32, full string) {
	if e.isLibrary(full) {
		e.UseMember(symbol, accessors)
		e.UseMember(symbol, factories)
	}
}

// isLibrary reports whether a full name seems to be from outside, and from no library that is known to be plain.
func (e *extractor) isLibrary(full string) bool {
	prefix, isPlain := "", rootOf(full) == rootOf(e.Package)
	for part := range strings.SplitSeq(full, ".") {
		prefix = lang.Join(prefix, part)
		isPlain = (isPlain || isPlainLibrary(prefix)) && prefix != "java.beans"
	}
	return !isPlain
}

// calledThrough returns the methods that outside code calls in an heir of a common type, and whether the type is one.
func calledThrough(base string) (methods string, ok bool) {
	switch base {
	case "Any", "Cloneable", "Object", "RandomAccess", "Serializable":
		return "", true
	case "AutoCloseable", "Closeable":
		return "close", true
	case "Comparable":
		return "compareTo", true
	case "Iterable":
		return "forEach iterator spliterator", true
	case "Runnable":
		return "run", true
	case "TestCase":
		return "countTestCases getName run runBare runTest setName setUp suite tearDown", true
	}
	return "", false
}
