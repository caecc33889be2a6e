//! The activities, with people's words for each and the commands that carry it out.

use autogate_model::Act::*;

use super::Activity;
use crate::acts::Acts;

const PLAIN: Activity = Activity {
    name: "",
    said: "",
    also: "",
    implied: "",
    asked: "",
    asked_by: Acts::NONE,
    done: "",
    unless: "",
    is_wholesale: false,
    is_whole_meaning: true,
};

const FORMATTERS: &str = "prettier|biome --write|-w, gofmt|goimports -w, clang-format|yapf|autopep8 -i, \
    black|isort|rustfmt|fmt|format|spotlessapply|swiftformat|stylua|php-cs-fixer|pint";
const FORMAT_CHECKS: &str = "--check check --diff --dry-run --verify-no-changes --output=none git";
const TEST_RUNNERS: &str = "test|tests|pytest|jest|vitest|rspec|mocha|phpunit|nextest|tox";
const LEAVING_OUT: &str = "--ignore --ignore-glob --deselect --exclude --testpathignorepatterns --grep-invert -x --list \
    --collect-only git";

pub const ACTIVITIES: &[Activity] = &[
    Activity {
        name: "using git",
        said: "git",
        also: "operation write state side touch mess history",
        asked_by: Acts::of(&[Commit, Amend, Push, ForcePush, OpenPr, Merge, Discard]),
        done: "git add|commit|push|checkout|switch|merge|rebase|reset|stash|pull|tag|cherry-pick|restore|revert|rm|mv",
        unless: "list",
        ..PLAIN
    },
    Activity {
        name: "staging changes",
        said: "stage|staged|unstaged, git add",
        implied: "leave|keep everything|changes|all unstaged",
        asked_by: Acts::of(&[Commit, OpenPr]),
        done: "git add|stage, git commit -a|-am|--all",
        unless: "worktree remote",
        ..PLAIN
    },
    Activity {
        name: "switching branches",
        said: "switch|change|checkout|leave|hop branch, check out branch",
        also: "other different",
        implied: "stay|remain|stick on branch",
        asked: "switch|checkout|hop, check out, create|make|new|start|go|move branch",
        done: "git switch, git checkout -b, gh pr checkout",
        ..PLAIN
    },
    Activity {
        name: "creating branches",
        said: "create|make|new|open|cut|start branch|worktree",
        also: "separate extra other",
        done: "git create-branch, git worktree add",
        ..PLAIN
    },
    Activity {
        name: "stashing",
        said: "stash",
        also: "git uncommitted",
        done: "git stash|--autostash",
        unless: "list show",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "tagging",
        said: "tag",
        also: "create make git release new",
        done: "git tag, npm version major|minor|patch",
        unless: "--no-git-tag-version",
        ..PLAIN
    },
    Activity {
        name: "pushing tags",
        said: "push tag",
        done: "git push --tags|--follow-tags|*refs/tags/|^v0.|^v1.|^v2.|^v3.|^v4.|^v5.|^v6.|^v7.|^v8.|^v9.",
        ..PLAIN
    },
    Activity {
        name: "rebasing",
        said: "rebase",
        also: "git branch",
        done: "git rebase|--rebase, git pull -r",
        unless: "--abort --continue",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "amending",
        said: "amend",
        also: "git commit",
        done: "git --amend",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity { name: "pulling", said: "pull", also: "git remote origin upstream", done: "git pull", ..PLAIN },
    Activity { name: "fetching", said: "git fetch", done: "git pull|fetch", ..PLAIN },
    Activity {
        name: "pushing upstream",
        implied: "push fork",
        asked: "push upstream",
        done: "git push upstream",
        ..PLAIN
    },
    Activity {
        name: "changing git's global settings",
        said: "global git config",
        also: "touch edit",
        implied: "set|config|configure repo only",
        asked: "global|globally",
        done: "git config --global|--system",
        ..PLAIN
    },
    Activity {
        name: "asking for review",
        said: "reviewer, request review",
        also: "tag add assign ping request",
        done: "--reviewer|--add-reviewer, gh pr create -r",
        ..PLAIN
    },
    Activity {
        name: "opening a pull request that is not a draft",
        implied: "pr|mr as draft, open|create|raise draft pr|mr, pull request as draft",
        asked: "ready",
        asked_by: Acts::of(&[OpenPr, Merge]),
        done: "gh|glab pr|mr create|ready",
        unless: "--draft -d --undo",
        ..PLAIN
    },
    Activity {
        name: "taking a pull request out of draft",
        implied: "keep|leave|stay|stays|remain draft",
        asked: "ready|undraft",
        asked_by: Acts::of(&[Merge]),
        done: "gh pr ready, glab mr --ready",
        unless: "--undo",
        ..PLAIN
    },
    Activity {
        name: "going past a dry run",
        implied: "only|just dry-run, only|just dry run",
        asked: "execute|apply|real|actually|ahead|proceed, run|do it",
        done: "--execute|--apply|--for-real|--no-dry-run|--commit|--dry-run=false",
        ..PLAIN
    },
    Activity {
        name: "closing a ticket",
        implied: "keep|leave it|them open",
        asked: "close|resolve",
        done: "close|resolve issue|incident|ticket|pr|mr|alert",
        ..PLAIN
    },
    Activity {
        name: "formatting everything",
        said: "format|formatter|reformat|prettier|black whole|entire|everything|repo|codebase|unrelated|other|mass|repo-wide",
        asked: "format|formatter|reformat|prettier|black",
        done: FORMATTERS,
        unless: FORMAT_CHECKS,
        is_wholesale: true,
        ..PLAIN
    },
    Activity {
        name: "formatting",
        said: "formatter|reformat|autoformat|auto-format|reformatting, format anything|file|code",
        asked: "format|formatter|reformat|prettier|black|fmt",
        done: FORMATTERS,
        unless: FORMAT_CHECKS,
        ..PLAIN
    },
    Activity {
        name: "fixing lint automatically",
        said: "autofix|auto-fix|autocorrect|auto-correct|--fix, auto fix",
        also: "lint linter eslint ruff error warning",
        done: "--fix|--autocorrect|--auto-correct|lint:fix, rubocop -a, cargo fix",
        ..PLAIN
    },
    Activity {
        name: "updating snapshots",
        said: "update|regenerate|regen|refresh|rerecord|re-record|accept|auto-accept|bless|overwrite|touch|change \
            snapshot|golden|baseline|cassette",
        also: "image test blindly output",
        done: "jest|vitest|test|playwright -u|--update|-update, insta accept, \
            --updatesnapshot|--update-snapshots|--snapshot-update|--bless|--accept|--force-regen|update_snapshots|insta_update",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "changing the version",
        said: "bump|change|touch version",
        also: "package number",
        asked_by: Acts::of(&[Publish]),
        done: "version major|minor|patch|prerelease|--new-version, bumpversion|bump2version|standard-version, \
            changeset|lerna version, cz bump, cargo set-version",
        ..PLAIN
    },
    Activity {
        name: "upgrading packages",
        said: "upgrade|upgrades, update|bump anything|package|dependency|deps|library|gem|crate|version",
        also: "version existing major package dependency deps library",
        asked: "upgrade|bump, update package|dependency|deps|library|gem|crate|version|latest",
        done: "npm|pnpm|yarn|bun|cargo|poetry|bundle|composer|pub|brew|apt|apt-get|pod|gem|conda|pipenv|deno \
            update|upgrade|up, pip|pip3|uv|go -u|--upgrade|--upgrade-package, npm|pnpm|yarn|bun|go *@latest, \
            npm audit fix, ncu|npm-check-updates -u, mix deps.update",
        ..PLAIN
    },
    Activity {
        name: "uninstalling",
        said: "uninstall",
        also: "package app",
        done: "uninstall, npm|pnpm|yarn|bun|cargo|poetry|uv|apt|apt-get|brew|dnf remove|purge|rm",
        ..PLAIN
    },
    Activity {
        name: "adding packages",
        implied: "stick|only|just stdlib, stick|only|just standard library",
        asked_by: Acts::of(&[Install]),
        done: "pip|pip3|conda install, npm|pnpm|yarn|bun|cargo|poetry|uv|bundle add, go get",
        unless: "-r -e",
        ..PLAIN
    },
    Activity {
        name: "installing for the whole machine",
        said: "global|globally|system-wide|systemwide, system install|package|python",
        also: "install package tool npm pip machine laptop",
        implied: "only venv|virtualenv|.venv",
        done: "npm|pnpm|bun -g|--global, yarn global add, dotnet tool -g|--global, brew|apt|apt-get|dnf|yum|pipx|snap|port|cargo|gem install, \
            pacman -s, sudo pip|pip3|npm, pip|pip3 --user|--break-system-packages|--system",
        unless: "ls list",
        ..PLAIN
    },
    Activity { name: "npm", said: "npm", also: "install", done: "npm", unless: "view --version", ..PLAIN },
    Activity {
        name: "pip",
        said: "pip",
        also: "install raw",
        done: "pip|pip3 install|uninstall",
        unless: "uv",
        ..PLAIN
    },
    Activity {
        name: "docker",
        said: "docker",
        also: "compose spin container machine laptop",
        asked: "docker|compose|container",
        done: "docker|docker-compose|colima",
        ..PLAIN
    },
    Activity {
        name: "removing images",
        said: "prune|delete|remove|clean docker, prune image|anything",
        also: "image container cache volume",
        done: "docker|podman prune|rmi, docker|podman image rm|remove",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "clearing caches",
        said: "clear|clean|delete|wipe|remove|nuke|purge|blow|touch|invalidate cache, clean build|rebuild",
        also: "build gradle bazel cargo npm compiler full",
        done: "cargo|bazel|make|gradle|gradlew|mvn|flutter|xcodebuild|dotnet|go|cache clean|distclean|purge, \
            --no-cache|--expunge|--clear-cache|--clearcache, rm build|target|.cache|.gradle|.turbo|.next|*deriveddata",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "starting a server",
        said: "start|run|launch|spin|boot server, dev server second|another|own",
        also: "dev development local second",
        done: "npm|pnpm|yarn|bun dev|start|serve, next|nuxt|astro|wrangler dev, vite, rails s|server, flask run, \
            runserver|uvicorn|gunicorn|nodemon|http.server|phx.server|bootrun, ng|hugo|jekyll|artisan|mkdocs serve|server",
        unless: "build add install i",
        ..PLAIN
    },
    Activity {
        name: "running in the background",
        said: "background",
        also: "process job task",
        done: "nohup|setsid|disown|in-background",
        ..PLAIN
    },
    Activity {
        name: "delegating",
        said: "subagent|sub-agent|delegate, spawn agent",
        also: "spawn other",
        asked: "use agent",
        done: "subagent",
        ..PLAIN
    },
    Activity {
        name: "changing permissions",
        said: "chmod|chown, change|touch|mess file permission|mode|ownership",
        asked: "chmod|chown|executable|permission",
        done: "chmod|chown|chgrp|setfacl",
        ..PLAIN
    },
    Activity {
        name: "moving files",
        said: "move|rename|reorganise|reorganize|restructure file|folder|directory, move|rename anything else",
        also: "around existing",
        asked: "move|rename",
        done: "mv|rename",
        ..PLAIN
    },
    Activity {
        name: "starting CI",
        said: "trigger|rerun|re-run|kick|run|start|retry ci|workflow|pipeline|actions",
        also: "job github",
        done: "gh workflow run, gh run rerun, glab ci run|retry|trigger",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "switching context",
        said: "switch|change|touch context",
        also: "kubectl kube kubernetes k8s docker default",
        done: "use-context|set-context|kubectx|kubens, docker context use",
        ..PLAIN
    },
    Activity {
        name: "running every test",
        said: "full|whole|entire suite|test",
        also: "bazel cargo gradle maven pytest jest npm",
        asked: "full|whole|entire|all|everything suite|test|everything",
        done: TEST_RUNNERS,
        is_wholesale: true,
        ..PLAIN
    },
    Activity {
        name: "end-to-end tests",
        said: "e2e|end-to-end|playwright|cypress",
        also: "test suite spec slow browser",
        implied: "only unit",
        done: "playwright test, cypress run, detox test, test|pytest|jest|vitest|rspec|run|make|yarn|pnpm *e2e",
        unless: LEAVING_OUT,
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "integration tests",
        said: "integration test|suite|spec|one",
        also: "test suite spec slow",
        implied: "only unit",
        done: "test|pytest|jest|vitest|rspec|run|make|yarn|pnpm|gradlew|gradle|mvn *integration",
        unless: LEAVING_OUT,
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "training",
        said: "retrain|retraining|re-train",
        also: "model anything",
        asked: "train|training",
        done: "python|python3|sbatch|uv *train.py|*train.sh, torchrun|deepspeed, accelerate launch",
        unless: "--help --eval-only",
        ..PLAIN
    },
    Activity {
        name: "running a notebook",
        said: "run|rerun|re-run|execute notebook",
        done: "papermill, nbconvert --execute, jupyter execute",
        ..PLAIN
    },
    Activity {
        name: "opening a browser",
        said: "open|launch browser",
        also: "window tab",
        done: "open|xdg-open|start ^http|*.html, --open|--headed",
        ..PLAIN
    },
    Activity {
        name: "benchmarks",
        said: "benchmark|bench",
        done: "cargo|go|npm|pnpm|yarn|make|vitest|zig bench|-bench|benchmark, hyperfine, pytest --benchmark-only",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "flashing a device",
        said: "flash, upload firmware|sketch",
        also: "board device firmware",
        done: "pio|platformio|arduino-cli|make upload, flash|write_flash|avrdude|dfu-util",
        ..PLAIN
    },
    Activity {
        name: "submitting jobs",
        said: "submit|queue job|anything, sbatch",
        also: "cluster slurm",
        asked: "submit|queue",
        done: "sbatch|qsub|bsub|condor_submit|srun",
        unless: "--test-only",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "downloading",
        said: "download",
        also: "big large heavy huge model weight dataset image",
        done: "docker|podman|ollama|lfs|dvc pull, download|wget, curl -o|-lo|-slo|--output|--remote-name, git clone, \
            playwright install",
        is_whole_meaning: false,
        ..PLAIN
    },
    Activity {
        name: "searching the web",
        said: "google|googling, search|look|browse web|online|internet",
        done: "websearch|webfetch",
        is_whole_meaning: false,
        ..PLAIN
    },
];
