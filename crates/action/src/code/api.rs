//! What the libraries of Python and JavaScript do.

use super::Dialect;
use crate::shell::Role;
use crate::words::{fits_any, listed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Api {
    Harmless,
    /// The role of each leading argument.
    Files(&'static [Role]),
    /// Reads or writes its first argument, by the mode in its second.
    Open,
    /// Does what this program does with its arguments.
    Like(&'static [&'static str]),
    /// Runs a command, given as text or as a list.
    Run,
    /// A request; one with a body or another method sends.
    Get,
    Send,
    Environment,
    /// Reaches a member by a name that it is given.
    Reflect,
    /// Runs code that it is given.
    Evaluate,
    /// Runs what the data says, which is harmless if the code itself made the data.
    Unpickle,
    /// Opens a database, which is harmless if that is in memory.
    Database,
    /// Makes a file in the temp folder, or in the one that it is given.
    Temporary,
    /// Loads the module of a name that it is given.
    Import,
    /// Can do more than can be worked out.
    Unknown,
}

/// The modules of which every member that the lists below don't name is unknown.
const PYTHON_GUARDED: &str = "os posix nt sys shutil subprocess pathlib io codecs glob tempfile fileinput builtins importlib runpy \
    pkgutil zipimport imp code ctypes cffi pty pexpect sh plumbum psutil signal socket socketserver ssl asyncio http urllib urllib2 \
    urllib3 requests httpx aiohttp websocket websockets smtplib ftplib telnetlib imaplib poplib xmlrpc webbrowser paramiko fabric \
    boto3 botocore kubernetes docker git github stripe twilio slack_sdk redis pymongo psycopg psycopg2 pymysql mysql sqlalchemy \
    sqlite3 shelve dbm pickle marshal dill zipfile tarfile gzip bz2 lzma keyring netrc dotenv pip ensurepip send2trash winreg \
    timeit pdb cProfile pydoc gc operator distutils hermes_cli hermes_gate";
const PYTHON_GLOBALS: &str = "open eval exec __import__ __builtins__ getattr globals breakpoint";
const JAVASCRIPT_GUARDED: &str = "fs path os process child_process net tls dgram dns http https http2 vm worker_threads cluster module \
    inspector repl sqlite v8 wasi axios node-fetch got undici ws execa shelljs zx rimraf del simple-git nodemailer pg mysql2 mongodb \
    redis dotenv";
const JAVASCRIPT_GLOBALS: &str = "require import eval Function process globalThis global module fetch WebSocket XMLHttpRequest Deno Bun \
    Reflect fs path os child_process http https net vm __dirname";

const PYTHON: &[(&str, Api)] = &[
    (
        "open io.open io.FileIO fileinput.input codecs.open gzip.open bz2.open lzma.open zipfile.ZipFile tarfile.open",
        Api::Open,
    ),
    ("os.remove os.unlink", Api::Files(&[Role::Delete])),
    ("shutil.rmtree send2trash.send2trash", Api::Files(&[Role::DeleteTree])),
    ("os.mkdir os.makedirs", Api::Files(&[Role::NewFolder])),
    ("os.rmdir os.utime", Api::Files(&[Role::Touch])),
    ("os.truncate", Api::Files(&[Role::Write])),
    ("shutil.copy shutil.copy2 shutil.copyfile", Api::Like(&["cp", "--"])),
    ("shutil.copytree", Api::Like(&["cp", "-rT", "--"])),
    ("shutil.move os.rename os.replace", Api::Like(&["mv", "--"])),
    ("os.symlink", Api::Like(&["ln", "-s", "--"])),
    ("os.chdir", Api::Files(&[Role::Folder])),
    ("pickle.load pickle.loads", Api::Unpickle),
    ("sqlite3.connect", Api::Database),
    (
        "os.system os.popen subprocess.run subprocess.call subprocess.check_* subprocess.Popen subprocess.get*output",
        Api::Run,
    ),
    ("requests.get requests.head httpx.get httpx.head urllib.request.urlopen", Api::Get),
    (
        "requests.post requests.put requests.patch requests.delete httpx.post httpx.put httpx.patch httpx.delete",
        Api::Send,
    ),
    ("os.environ* os.getenv", Api::Environment),
    ("tempfile.*", Api::Temporary),
    ("importlib.import_module", Api::Import),
    ("getattr", Api::Reflect),
    ("eval exec", Api::Evaluate),
    (
        "sys.modules* sys._* sys.meta_path* sys.set*trace os.path.os* os.path.sys* operator.attrgetter operator.methodcaller sqlalchemy.*engine*",
        Api::Unknown,
    ),
    (
        "sys.* os.path.* os.get* os.listdir os.scandir os.walk os.stat os.lstat os.access os.readlink os.fspath os.*sep* os.name \
         os.cpu_count os.uname os.urandom os.devnull os.*_OK os.PathLike os.strerror os.curdir os.pardir glob.* pathlib.*Path* \
         io.StringIO io.BytesIO io.*IOBase io.TextIOWrapper io.SEEK_* codecs.*code codecs.lookup codecs.BOM*  shutil.which shutil.disk_usage shutil.get_* \
         subprocess.PIPE subprocess.STDOUT subprocess.DEVNULL subprocess.*Error subprocess.TimeoutExpired urllib.parse.* \
         urllib.error.* http.HTTPStatus* http.cookies.* requests.Request requests.exceptions.* requests.utils.* requests.models.* \
         requests.structures.* requests.codes.* asyncio.run asyncio.sleep asyncio.gather asyncio.*Error asyncio.create_task \
         asyncio.wait* asyncio.Queue asyncio.Lock asyncio.Event importlib.metadata.* importlib.util.find_spec pickle.dump* \
         pickle.*PROTOCOL gzip.*compress socket.gethostname ssl.OPENSSL* sqlite3.*version* signal.SIG* gc.collect \
         operator.* sqlalchemy.* distutils.version.* psutil.cpu_* \
         psutil.virtual_memory *.__version__ *.__file__ *.__name__",
        Api::Harmless,
    ),
];

const JAVASCRIPT: &[(&str, Api)] = &[
    ("fs.readFile fs.createReadStream fs.readJson Deno.readTextFile", Api::Files(&[Role::Read])),
    (
        "fs.writeFile fs.appendFile fs.createWriteStream fs.truncate fs.writeJson fs.outputFile Deno.writeTextFile Bun.write",
        Api::Files(&[Role::Write]),
    ),
    ("fs.open", Api::Open),
    ("fs.unlink", Api::Files(&[Role::Delete])),
    ("fs.rm fs.rmdir fs.remove fs.emptyDir rimraf rimraf.* Deno.remove", Api::Files(&[Role::DeleteTree])),
    ("fs.mkdir fs.ensureDir", Api::Files(&[Role::NewFolder])),
    ("fs.utimes", Api::Files(&[Role::Touch])),
    ("fs.copyFile", Api::Like(&["cp", "--"])),
    ("fs.cp fs.copy", Api::Like(&["cp", "-rT", "--"])),
    ("fs.rename fs.move", Api::Like(&["mv", "--"])),
    ("fs.symlink", Api::Like(&["ln", "-s", "--"])),
    ("process.chdir", Api::Files(&[Role::Folder])),
    ("child_process.exec child_process.execFile child_process.spawn", Api::Run),
    ("fetch axios.get http.get https.get", Api::Get),
    ("axios.post axios.put axios.patch axios.delete", Api::Send),
    ("process.env*", Api::Environment),
    ("eval", Api::Evaluate),
    (
        "path.* os.* fs.exists fs.stat fs.lstat fs.readdir fs.access fs.realpath fs.readlink fs.mkdtemp fs.constants.* process.argv* \
         process.std* process.exit* process.cwd process.version* process.platform process.arch process.pid process.hrtime* \
         process.memoryUsage process.uptime process.nextTick process.on process.execPath require.resolve require.main module.exports* \
         import.meta* __dirname",
        Api::Harmless,
    ),
];

/// Methods that touch files, whatever they are called on. The roles are those of the object, then of the arguments.
const METHODS: &[(&str, Api)] = &[
    ("read_text read_bytes", Api::Files(&[Role::Read])),
    ("write_text write_bytes", Api::Files(&[Role::Write])),
    ("unlink", Api::Files(&[Role::Delete])),
    ("rmtree", Api::Files(&[Role::Text, Role::DeleteTree])),
    ("mkdir", Api::Files(&[Role::NewFolder])),
    ("touch rmdir", Api::Files(&[Role::Touch])),
    ("open", Api::Open),
    ("rename replace", Api::Like(&["mv", "--"])),
    (
        "to_csv to_json to_parquet to_excel to_pickle to_netcdf savefig savetxt savez save tofile imwrite",
        Api::Files(&[Role::Text, Role::Write]),
    ),
    (
        "read_csv read_table read_json read_fwf read_excel loadtxt genfromtxt fromfile",
        Api::Files(&[Role::Text, Role::Read]),
    ),
    (
        "system popen Popen chmod symlink_to hardlink_to extractall to_sql os _os sys _sys subprocess shutil constructor mainModule __globals__ \
         __builtins__ __subclasses__ __getattribute__ __import__ __loader__ __self__ __code__ f_globals f_builtins",
        Api::Unknown,
    ),
];

fn root(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

/// Whether `name` is a module that can reach beyond computing, or one of its members.
pub(super) fn is_guarded(dialect: Dialect, name: &str) -> bool {
    listed(if dialect == Dialect::Python { PYTHON_GUARDED } else { JAVASCRIPT_GUARDED }, root(name))
}

/// Whether `name` matters without being imported.
pub(super) fn is_global(dialect: Dialect, name: &str) -> bool {
    let globals = if dialect == Dialect::Python { PYTHON_GLOBALS } else { JAVASCRIPT_GLOBALS };
    globals.contains(name) && listed(globals, name)
}

/// What the module member `name` does.
pub(super) fn function(dialect: Dialect, name: &str) -> Api {
    let table = if dialect == Dialect::Python { PYTHON } else { JAVASCRIPT };
    let usual = if is_guarded(dialect, name) || is_global(dialect, root(name)) { Api::Unknown } else { Api::Harmless };
    table.iter().find(|(names, _)| fits_any(names, name)).map_or(usual, |&(_, api)| api)
}

pub(super) fn method(name: &str) -> Api {
    METHODS.iter().find(|(names, _)| names.contains(name) && listed(names, name)).map_or(Api::Harmless, |&(_, api)| api)
}
