# make, make install, make installcheck; see docs/installing.md for the variables.

PG_CONFIG ?= pg_config

root := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
sources = $(sort $(patsubst $(root)/%,%,$(wildcard $(addprefix $(root)/,$(1)))))
names = $(basename $(notdir $(1)))

EXTENSION = connotation
EXTVERSION = $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" $(root)/$(EXTENSION).control)
MODULE_big = $(EXTENSION)
# The tests can pass a static library of src/core, so that they compile it only once.
OBJS := $(patsubst src/%,unity/%.o,$(call sources,$(if $(CORE_LIBRARY),src/extension,src/*/*)))
DATA := $(call sources,sql/$(EXTENSION)--*.sql)
SCRIPTS = bin/$(EXTENSION)-load-embeddings
STARTER := $(addprefix $(root)/,$(call sources,data/starter/*.tsv))
NAME_TABLES = emoji_shortcodes.inc html_entities.inc
EXTRA_CLEAN = compat starter.inc $(NAME_TABLES) tmp_check unity

TEST_OPTS = --encoding=UTF8 --no-locale --load-extension=$(EXTENSION)
REGRESS := $(call names,$(filter-out $(DATA),$(call sources,sql/*.sql)))
REGRESS_OPTS = $(TEST_OPTS)
ISOLATION := $(call names,$(call sources,test/specs/*.spec))
ISOLATION_OPTS = $(TEST_OPTS) --inputdir=$(root)/test
TAP := $(call names,$(call sources,test/t/*.pl))

# Without contraction, scores are the same on machines with and without fused multiply-add.
PG_CXXFLAGS = -std=c++20 -O3 -ffp-contract=off -fvisibility=hidden -fvisibility-inlines-hidden \
	-Wextra -MMD -MP $(EXTRA_CXXFLAGS)
PG_CPPFLAGS = -I$(root)/src -isystem $(includedir_server)

# The ICU that the server was built with, so that a backend loads only one.
SHLIB_LINK = $(CORE_LIBRARY) $(or $(ICU_LIBS),-licui18n -licuuc)

# JIT bitcode would need the server's own clang, and nothing here is worth inlining into a query.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's development files were not found; install them or set PG_CONFIG)
endif
include $(PGXS)

ifeq ($(filter 9.% 10 11 12 13 14,$(MAJORVERSION)),$(MAJORVERSION))
$(error $(EXTENSION) needs PostgreSQL 15 or later, but $(PG_CONFIG) belongs to $(MAJORVERSION))
endif

COMPILER = $(CXX) $(CXXFLAGS)

# A binary distribution such as conda-forge's names a compiler that only its build machine had. The
# system's own may lack one of its options (before GCC 13) and one of its headers (since glibc 2.26).
# Its CPPFLAGS also have an optimization level, which must not override the caller's.
ifeq ($(shell command -v $(firstword $(CXX))),)
CXX = c++
override CXXFLAGS := $(filter-out -fexcess-precision=%,$(CXXFLAGS))
override CPPFLAGS += -idirafter compat $(filter -O%,$(EXTRA_CXXFLAGS))
$(OBJS): | compat/xlocale.h
compat/xlocale.h:
	$(MKDIR_P) $(@D) && echo '#include <locale.h>' >$@
endif

IS_CLANG := $(findstring clang,$(shell $(CXX) --version))

# The server's options include warnings that only GCC knows.
override CXXFLAGS += $(if $(IS_CLANG),-Wno-unknown-warning-option)

# A text passes through many small functions in many files; link-time optimization saves 10%.
# Clang's linker plugin is often missing, so only GCC does. "make LTO=" turns it off.
LTO ?= $(if $(IS_CLANG),,-flto=auto)
override CXXFLAGS += $(LTO)

# Look up only sources in the source tree: objects left there may be for another PostgreSQL.
override srcdir := $(root)
override VPATH =
vpath %.control $(root)

# A unity build: each component is one translation unit, because parsing the library headers takes
# longer than compiling a typical file. Its directories are prerequisites, to notice new files.
component_sources = $(call sources,src/$(1)/*.cpp src/$(1)/*/*.cpp)

.SECONDEXPANSION:
$(OBJS:.o=.cpp): unity/%.cpp: $$(addprefix $(root)/,$$(dir $$(call component_sources,$$*)))
	@$(MKDIR_P) $(@D)
	printf '#include "%s"\n' $(patsubst src/%,%,$(call component_sources,$*)) >$@

$(OBJS): %.o: %.cpp $(root)/Makefile
	$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c -o $@ $<

-include $(OBJS:.o=.d)

$(shlib): $(CORE_LIBRARY)

unity/core/training.o: starter.inc

# The directory is a prerequisite so that removing a file counts as a change.
starter.inc: $(root)/scripts/embed-corpus $(wildcard $(root)/data/starter) $(STARTER)
	$(SHELL) $< $@ $(STARTER)

unity/core/preprocess.o: $(NAME_TABLES)

$(NAME_TABLES): %.inc: $(root)/scripts/embed-corpus $(root)/data/preprocess/%.tsv
	$(SHELL) $< $@ $(word 2,$^)

# PGXS installs a script without its directory, but looks for the directory when it uninstalls.
.PHONY: uninstall-scripts
uninstall: uninstall-scripts
uninstall-scripts:
	rm -f $(addprefix '$(DESTDIR)$(bindir)'/,$(notdir $(SCRIPTS)))

# So that the tests cover merging, it happens after a few commits. Progress notices would make the
# output depend on the machine's speed.
installcheck: export PGOPTIONS += -c connotation.merge_fan_in=3 -c connotation.progress_interval=0

# Apart from installcheck, as these tests start servers of their own and so cannot run as root.
.PHONY: installcheck-tap
installcheck-tap:
	rm -rf tmp_check && $(MKDIR_P) tmp_check
	cd $(root) && PATH="$(bindir):$$PATH" TESTDIR='$(CURDIR)' TESTDATADIR='$(CURDIR)/tmp_check' \
		TESTLOGDIR='$(CURDIR)/tmp_check/log' PG_REGRESS='$(top_builddir)/src/test/regress/pg_regress' \
		prove -I '$(top_builddir)/src/test/perl' -I test/lib $(PROVE_FLAGS) $(TAP:%=test/t/%.pl)

.PHONY: dist
dist:
	git -C $(root) archive --prefix=$(EXTENSION)-$(EXTVERSION)/ \
		--output='$(CURDIR)/$(EXTENSION)-$(EXTVERSION).tar.gz' HEAD
