package cpp

import (
	"strings"

	"winnow/internal/lang"
)

var (
	isBuiltin = lang.Words(`_Bool _Complex __int128 auto bool char char16_t char32_t char8_t double float int long short signed unsigned void wchar_t`)
	// isSpecifier is for the words of a declaration that are neither its type nor its name.
	isSpecifier = lang.Words(`_Atomic _Noreturn _Thread_local __extension__ __forceinline __inline __inline__ __restrict __thread const consteval constexpr
		constinit explicit export extern final friend inline mutable override register restrict static thread_local typedef typename virtual volatile`)
	// isRemark is for the words whose brackets hold no parameters.
	isRemark = lang.Words(`_Alignas _Atomic _Pragma __asm __asm__ __attribute __attribute__ __declspec __pragma __typeof __typeof__ alignas asm decltype
		explicit noexcept requires sizeof throw typeof`)
	isClassKey  = lang.Words(`class enum struct union`)
	isStatement = lang.Words(`break case catch const_cast continue default do dynamic_cast else false for goto if namespace nullptr operator private
		protected public reinterpret_cast return static_cast switch template this true try using while`)
	isAccess = lang.Words(`Q_SIGNALS Q_SLOTS private protected public signals slots`)

	// Libraries and the compiler call these methods, and find these functions by their arguments' types.
	isImplicitMethod = lang.Words(`DescribeNegationTo DescribeTo MatchAndExplain Perform SetUp SetUpTestCase SetUpTestSuite TearDown TearDownTestCase TearDownTestSuite
		allocate await_ready await_resume await_suspend await_transform begin construct deallocate destroy end final_suspend get_return_object
		initial_suspend lock lock_shared return_value return_void serialize setup swap teardown try_lock unhandled_exception unlock unlock_shared what yield_value`)
	isFoundByType = lang.Words(`AbslHashValue AbslParseFlag AbslStringify AbslUnparseFlag PrintTo begin boost_test_print_type end format_as from_json get
		hash_value intrusive_ptr_add_ref intrusive_ptr_release make_error_code make_error_condition qHash serialize swap tag_invoke to_json toString`)
	// isHook is for the functions that a library or the loader calls in every program that has them.
	isHook = lang.Words(`DllMain _fini _init aligned_alloc calloc free init_unit_test init_unit_test_suite malloc posix_memalign realloc`)
	// isPlainBase is for the outside classes that call no methods but the implicit ones.
	isPlainBase = lang.Words(`Test TestWithParam WithParamInterface enable_shared_from_this exception false_type logic_error noncopyable runtime_error true_type`)
	// isLinkerWord is for the attributes by which something is run or found without being named.
	isLinkerWord = lang.Words(`__constructor__ __destructor__ __section__ __used__ constructor destructor section used`)
	// isRenaming is for the words after which a string is the name of a symbol.
	isRenaming = lang.Words(`__alias__ __asm __asm__ alias asm ifunc weakref`)

	startsProcess = lang.Words(`CreateProcess CreateProcessA CreateProcessW QProcess _popen execl execle execlp execv execve execvp popen posix_spawn posix_spawnp system`)
	loadsCode     = lang.Words(`GetProcAddress LoadLibrary LoadLibraryA LoadLibraryW QPluginLoader dlopen dlsym`)
	listsFolder   = lang.Words(`FindFirstFile directory_iterator glob nftw opendir recursive_directory_iterator scandir`)
)

// hidden returns the methods that the outside code of some name calls on what it is given.
func hidden(name string) string {
	switch name {
	case "back_inserter", "front_inserter", "inserter", "priority_queue", "queue", "stack":
		return "back empty front insert pop_back pop_front push_back push_front size"
	case "IsEmpty", "SizeIs", "ranges", "span", "ssize", "views":
		return "data empty size"
	case "Pointee", "tuple_size":
		return "get"
	}
	return ""
}

func isName(t token) bool {
	return t.kind == word && !isBuiltin(t.text) && !isSpecifier(t.text) && !isRemark(t.text) && !isClassKey(t.text) && !isStatement(t.text)
}

// isCapitals reports whether a name is written as macros are.
func isCapitals(name string) bool {
	return name != "" && isLetter(name[0]) && !strings.ContainsFunc(name, func(c rune) bool { return c >= 'a' && c <= 'z' })
}

func mayBeMacro(name string) bool { return isCapitals(name) || strings.HasPrefix(name, "__") }
