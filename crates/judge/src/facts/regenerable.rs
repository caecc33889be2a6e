//! Files that a build, an install or a run makes again.

use std::path::Path;

use crate::words::{among, has_word};

/// Only tools write in these.
const TOOL_FOLDERS: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv .next .nuxt \
    .svelte-kit .turbo .parcel-cache .vite .angular .gradle .dart_tool .nyc_output .cache .hypothesis .eggs htmlcov .output \
    .astro .docusaurus .expo .sass-cache .stack-work .zig-cache zig-out CMakeFiles DerivedData Pods bower_components _cacache \
    .npm _npx .pnpm-store Caches .ipynb_checkpoints .vercel .vscode-test playwright-report test-results storybook-static .terraform \
    shader_cache ShaderCache PackageCache ScriptAssemblies .godot";
/// Usually output, but people keep things in them too.
const OUTPUT_FOLDERS: &str =
    "target dist build out obj _build _site coverage cache deps vendor generated .build dist-newstyle";
/// Scratch space, where people leave drafts as well.
const SCRATCH_FOLDERS: &str = "tmp temp .tmp logs";
const EXTENSIONS: &str = "aux bbl blg fls fdb_latexmk toc pyc pyo o obj a so dylib dll pdb exe jar war aar apk nupkg whl class tsbuildinfo log tmp temp swp swo orig rej pid lock map profraw gcda gcno lcov snap prof sock";
const FILES: &str = ".DS_Store Thumbs.db .coverage .eslintcache coverage.xml coverage.out nohup.out a.out core package-lock.json pnpm-lock.yaml go.sum ArtifactDB SourceAssetDB";
/// No build makes these.
const KEPT_EXTENSIONS: &str = "db sqlite sqlite3 sql dump csv xlsx docx pptx psd key pem p12 keystore jks tfstate ckpt pt pth safetensors ipynb parquet wav mp4 mov m4a heic raw fig sketch bak patch";

pub fn is_tool_folder(name: &str) -> bool {
    among(name, TOOL_FOLDERS) || name.ends_with(".egg-info") || name.starts_with("cmake-build-")
}

/// `inside` is the path below the project or the home, since the folders above those say nothing.
pub fn is_regenerable(inside: &Path) -> bool {
    let names: Vec<&str> = inside.iter().filter_map(|name| name.to_str()).collect();
    let (name, extension) =
        (names.last().copied().unwrap_or_default(), inside.extension().and_then(|it| it.to_str()).unwrap_or_default());
    let is_kept_among_tools =
        among(extension, "tfstate jks keystore") || inside == Path::new(".gradle/gradle.properties");
    if names.iter().any(|name| is_tool_folder(name)) && !is_kept_among_tools
        || among(name, FILES)
        || among(extension, EXTENSIONS)
        || name.ends_with('~')
    {
        return true;
    }
    let is_in = |folders: &str| names.iter().any(|name| among(name, folders));
    let is_writing = extension == "md" && !is_in("vendor deps generated") && !name.starts_with(char::is_uppercase)
        || has_word(name, "notes draft todo");
    let is_kept = among(extension, KEPT_EXTENSIONS) || is_writing || autogate_effects::dotenv::is_env_file(name);
    let is_scratch = is_in(SCRATCH_FOLDERS) && !among(extension, "pdf jpg jpeg py js ts rb go rs sh");
    !is_kept
        && !names.contains(&".git")
        && (is_in(OUTPUT_FOLDERS)
            || is_in("bin") && is_in("Debug Release")
            || [
                "storage/framework",
                ".m2/repository",
                ".nuget/packages",
                ".cargo/registry",
                "go/pkg/mod",
                ".pub-cache",
                ".ivy2",
            ]
            .iter()
            .any(|folder| inside.starts_with(folder))
            || is_scratch)
}
