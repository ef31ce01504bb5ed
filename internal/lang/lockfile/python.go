package lockfile

import (
	"regexp"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

var (
	// Besides pytest's own plugins: packages that register one, that act at
	// start-up, or that other packages load by a name in a setting.
	isPythonTool = lang.Words(`pytest pluggy coverage hypothesis anyio faker typeguard syrupy time-machine requests-mock respx
		setuptools cython tzdata psycopg psycopg2 psycopg2-binary psycopg-binary asyncpg pymysql mysqlclient aiosqlite`)
	isPythonInert = lang.Words(`ruff black isort flake8 pylint pyflakes pycodestyle pydocstyle autopep8 yapf bandit mypy pyright
		basedpyright ty pyre-check pre-commit pre-commit-uv codespell pyupgrade twine sphinx mkdocs furo myst-parser
		pallets-sphinx-themes towncrier bump2version bump-my-version pip-audit`)
	pythonInertPrefixes = []string{"flake8-", "pylint-", "sphinx-", "sphinxcontrib-", "mkdocs", "types-"}
	// Distributions named NAMESPACE-x install into the package NAMESPACE.
	isPythonNamespace = lang.Words("google azure zope jaraco ruamel backports opentelemetry sphinxcontrib oslo")

	nameSeparators = regexp.MustCompile(`[-_.]+`)
)

// pythonModules holds the modules of distributions whose name does not tell.
var pythonModules = map[string]string{
	"apache-airflow": "airflow", "argon2-cffi": "argon2", "attrs": "attr", "beautifulsoup4": "bs4", "biopython": "Bio",
	"cffi": "_cffi_backend", "cython": "Cython pyximport", "django-cors-headers": "corsheaders",
	"django-filter": "django_filters", "djangorestframework": "rest_framework", "dnspython": "dns",
	"factory-boy": "factory", "fonttools": "fontTools", "gitpython": "git", "googleapis-common-protos": "google",
	"google-api-python-client": "googleapiclient apiclient", "grpcio": "grpc", "grpcio-tools": "grpc_tools",
	"ipython": "IPython", "markdown-it-py": "markdown_it", "matplotlib": "mpl_toolkits pylab", "mysqlclient": "MySQLdb",
	"opencv-contrib-python": "cv2", "opencv-python": "cv2", "opencv-python-headless": "cv2", "paho-mqtt": "paho",
	"pdfminer-six": "pdfminer", "pillow": "PIL", "protobuf": "google", "psycopg2-binary": "psycopg2",
	"pycryptodome": "Crypto", "pycryptodomex": "Cryptodome", "pygithub": "github", "pyjwt": "jwt",
	"pymongo": "bson gridfs", "pymupdf": "fitz", "pynacl": "nacl", "pyopenssl": "OpenSSL", "pyqt5": "PyQt5",
	"pyqt6": "PyQt6", "pyserial": "serial", "pyside6": "PySide6", "pysocks": "socks", "pytest": "_pytest py",
	"pyyaml": "yaml _yaml", "pyzmq": "zmq", "rpds-py": "rpds", "scikit-image": "skimage", "scikit-learn": "sklearn",
	"setuptools": "pkg_resources distutils", "torch": "functorch torchgen", "websocket-client": "websocket",
}

// normalize spells a distribution's name as PEP 503 does.
func normalize(name string) string {
	return nameSeparators.ReplaceAllString(strings.ToLower(name), "-")
}

// modulesOf returns the top-level modules that a distribution is likely to
// hold. It does not guess loosely: django-redis must not pass for imported
// because django is, since a package that nothing imports widens the selection.
func modulesOf(name string) []string {
	modules := append(strings.Fields(pythonModules[name]), strings.ReplaceAll(name, "-", "_"))
	bare := strings.TrimSuffix(strings.TrimPrefix(name, "python-"), "-python")
	modules = append(modules, strings.ReplaceAll(bare, "-", "_"))
	if first, _, _ := strings.Cut(name, "-"); isPythonNamespace(first) {
		modules = append(modules, first)
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

func isPythonStub(name string) bool {
	return strings.HasPrefix(name, "types-") || strings.HasSuffix(name, "-stubs")
}

func comparePython(read func(dir string, v snapshot) (*graph, error)) func(edit) ([]Package, error) {
	return func(e edit) ([]Package, error) {
		before, after, err := parseBoth(e, func(v snapshot) (*graph, error) { return read(e.dir, v) })
		if err != nil {
			return nil, err
		}
		packages, err := compareGraphs(before, after, isPythonStub)
		for i := range packages {
			pkg := &packages[i]
			pkg.Imports = modulesOf(pkg.Name)
			// Pytest loads every installed plugin, declared or not.
			pkg.Tool = isPythonTool(pkg.Name) || strings.HasPrefix(pkg.Name, "pytest-") || before.needs(pkg.Name, "pytest") || after.needs(pkg.Name, "pytest")
			pkg.Inert = !pkg.Tool && (isPythonInert(pkg.Name) || isPythonStub(pkg.Name) || ascii.HasAnyPrefix(pkg.Name, pythonInertPrefixes...))
		}
		return packages, err
	}
}

// needs reports whether the node with an id depends on a package.
func (g *graph) needs(id, name string) bool {
	n := g.nodes[id]
	return n != nil && slices.ContainsFunc(n.needs, func(other need) bool { return other.name == name })
}

// asList returns nil for what is not a list.
func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

// hashesIn returns the checksums of a list of files, sorted.
func hashesIn(files []any) []string {
	var hashes []string
	for _, file := range files {
		hashes = append(hashes, canonical(asTable(file)["hash"]))
	}
	slices.Sort(hashes)
	return hashes
}
