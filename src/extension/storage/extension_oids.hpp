// The OIDs of the extension's objects, cached per backend. The lookup ignores search_path.
#pragma once

#include <optional>

#include "extension/pg/error_boundary.hpp"
#include "extension/pg/table_layout.hpp"

namespace connotation::storage {

struct ExtensionOids {
  Oid schema;
  pg::TableRef settings;
  pg::TableRef segments;
  pg::TableRef pages;
  pg::TableRef pending;
  pg::TableRef temporary_pages;
  pg::TableRef access;
  pg::TableRef vectors;
};

// Returns std::nullopt if the extension has been dropped.
std::optional<ExtensionOids> find_extension_oids();
ExtensionOids get_extension_oids();

// Unlike get_extension_oids(), this works while one of the extension's tables is missing.
Oid get_extension_schema();

// Whether a logical replication subscription writes the models of this database.
bool is_subscriber();

// Registers the relcache callback that invalidates the cached OIDs and layout checks.
void register_oid_invalidation();

}  // namespace connotation::storage
