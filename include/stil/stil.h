/* stil.h - the whole generic API.  Each stock IL has a header; functor.h makes others. */
#ifndef STIL_H
#define STIL_H

#include <stil/analysis.h>
#include <stil/backend.h>
#include <stil/builder.h>
#include <stil/core.h>
#include <stil/edit.h>
#include <stil/engine.h>
#include <stil/language.h>
#include <stil/loops.h>
#include <stil/lower.h>
#include <stil/module.h>
#include <stil/node.h>
#include <stil/pass.h>
#include <stil/registry.h>
#include <stil/run.h>
#include <stil/table.h>
#include <stil/text.h>
#include <stil/tree.h>
#include <stil/type.h>
#include <stil/view.h>

#endif
