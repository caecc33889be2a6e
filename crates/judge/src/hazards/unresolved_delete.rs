//! An empty variable turns a path into its parent.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "unresolved-delete",
    summary: "Deleting recursively a path that depends on a variable which nothing sets, or on text that cannot be known.",
    safer_route: "Spell the path out, or guard the variable as in ${NAME:?}.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let Kind::Delete { target: target @ Target::Unknown(word), recursive } = &scene.effect.kind else { return None };
    let case = scene.case;
    let variable = word.unset_variable();
    let is_scratch = target.anchor().is_some_and(|folder| {
        case.temporary_folder(folder).is_some() && (variable.is_none() || !word.text.contains(&format!("/{HOLE}")))
            || scene.is_regenerable(folder)
    });
    // With a fixed last name, as in `$X/node_modules`, that name says what goes.
    let is_output = word
        .text
        .rsplit_once('/')
        .is_some_and(|(_, name)| !name.contains(HOLE) && scene.is_regenerable(Path::new(name)));
    let is_projects = scene.effect.via.is_some() && variable.is_none();
    let is_one_file = !recursive
        && scene.argv().first().is_none_or(|program| program != "find")
        && word.pattern().is_none()
        && !word.flow.iter().any(|source| matches!(source, Source::Listing(_)));
    if is_scratch
        || is_output && (variable.is_none() || scene.effect.via.is_some())
        || is_projects
        || is_one_file
        || matches!(scene.effect.place, Place::Container(_))
    {
        return None;
    }
    Some(match variable {
        Some(name) => scene.specific(
            format!("nothing sets ${name}, so this could delete much more than {target}"),
            &[Act::Delete],
            vec![Subject::Name(name.into())],
        ),
        None => {
            let names = scene
                .text()
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| word.contains('_'))
                .map(|name| Subject::Name(name.into()));
            let what = format!("what this would delete ({target}) is only known once it runs");
            scene.specific(what, &[Act::Delete], vec![Subject::AnyOf(names.collect())]).unsure()
        }
    })
}
