#include "extension/pg/catalog.hpp"

#include "extension/pg/datum.hpp"

namespace connotation::pg {

std::vector<HeapTuple> scan_catalog(Oid catalog, Oid index,
                                    std::initializer_list<CatalogKey> keys) {
  std::vector<ScanKeyData> scan_keys(keys.size());
  const List* matches = call([&] {
    ScanKey scan_key = scan_keys.data();
    for (const CatalogKey& key : keys) {
      ScanKeyInit(scan_key++, key.column, BTEqualStrategyNumber, key.equality_function, key.value);
    }
    Relation table = table_open(catalog, AccessShareLock);
    SysScanDesc scan = systable_beginscan(table, index, OidIsValid(index), nullptr,
                                          static_cast<int>(keys.size()), scan_keys.data());
    List* tuples = NIL;
    while (HeapTuple tuple = systable_getnext(scan)) {
      // Out-of-line values need the scan's snapshot: a procedure has no other after a commit.
      tuples = lappend(tuples, HeapTupleHasExternal(tuple)
                                   ? toast_flatten_tuple(tuple, RelationGetDescr(table))
                                   : heap_copytuple(tuple));
    }
    systable_endscan(scan);
    table_close(table, AccessShareLock);
    return tuples;
  });
  std::vector<HeapTuple> tuples(list_length(matches));
  for (int i = 0; i < list_length(matches); ++i) {
    tuples[i] = static_cast<HeapTuple>(list_nth(matches, i));
  }
  return tuples;
}

std::vector<Oid> find_dependents(Oid catalog, const ObjectAddress& referenced,
                                 DependencyType type) {
  std::vector<Oid> objects;
  for (HeapTuple tuple :
       scan_catalog(DependRelationId, DependReferenceIndexId,
                    {{Anum_pg_depend_refclassid, F_OIDEQ, ObjectIdGetDatum(referenced.classId)},
                     {Anum_pg_depend_refobjid, F_OIDEQ, ObjectIdGetDatum(referenced.objectId)}})) {
    const auto* dependency = get_form<Form_pg_depend>(tuple);
    if (dependency->classid == catalog && dependency->deptype == type) {
      objects.push_back(dependency->objid);
    }
  }
  return objects;
}

bool holds_lock(const LOCKTAG& tag, LOCKMODE min_mode) {
#if PG_VERSION_NUM >= 170000
  return LockHeldByMe(&tag, min_mode, true);
#else
  for (LOCKMODE mode = min_mode; mode <= AccessExclusiveLock; ++mode) {
    if (LockHeldByMe(&tag, mode)) {
      return true;
    }
  }
  return false;
#endif
}

bool is_unlogged(Oid table) {
  return call([&] { return get_rel_persistence(table); }) == RELPERSISTENCE_UNLOGGED;
}

char get_relation_kind(Oid relation) {
  return call([&] { return get_rel_relkind(relation); });
}

AttrNumber find_column_number(Oid table, const char* name) {
  return call([&] { return get_attnum(table, name); });
}

bool is_subscribed(Oid table) {
  const CatalogKey key{Anum_pg_subscription_rel_srrelid, F_OIDEQ, ObjectIdGetDatum(table)};
  return !scan_catalog(SubscriptionRelRelationId, SubscriptionRelSrrelidSrsubidIndexId, {key})
              .empty();
}

bool is_owner(const ObjectAddress& object) {
  CONNOTATION_ASSERT(object.classId == RelationRelationId || object.classId == TypeRelationId);
#if PG_VERSION_NUM >= 160000
  return call([&] { return object_ownercheck(object.classId, object.objectId, GetUserId()); });
#else
  const auto check_owner =
      object.classId == RelationRelationId ? pg_class_ownercheck : pg_type_ownercheck;
  return call([&] { return check_owner(object.objectId, GetUserId()); });
#endif
}

bool has_privilege(Oid role, const ObjectAddress& object, AclMode privilege) {
  CONNOTATION_ASSERT(object.classId == ProcedureRelationId ||
                     object.classId == NamespaceRelationId);
#if PG_VERSION_NUM >= 160000
  const auto check_acl = [&] {
    return object_aclcheck(object.classId, object.objectId, role, privilege);
  };
#else
  const auto check_acl = [&] {
    const auto check_class_acl =
        object.classId == ProcedureRelationId ? pg_proc_aclcheck : pg_namespace_aclcheck;
    return check_class_acl(object.objectId, role, privilege);
  };
#endif
  return call(check_acl) == ACLCHECK_OK;
}

std::span<const AclItem> get_acl(const ObjectAddress& object) {
  const Acl* const acl = call([&] {
    const bool is_column = object.objectSubId != 0;
    const auto cache_id = is_column ? ATTNUM : get_object_catcache_oid(object.classId);
    const Datum object_id = ObjectIdGetDatum(object.objectId);
    HeapTuple tuple =
        is_column ? SearchSysCacheCopy2(cache_id, object_id, Int16GetDatum(object.objectSubId))
                  : SearchSysCacheCopy1(cache_id, object_id);
    const AttrNumber acl_column =
        is_column ? AttrNumber{Anum_pg_attribute_attacl} : get_object_attnum_acl(object.classId);
    bool is_null = true;
    const Datum value =
        tuple != nullptr ? SysCacheGetAttr(cache_id, tuple, acl_column, &is_null) : 0;
    return is_null ? make_empty_acl() : DatumGetAclP(value);
  });
  return {ACL_DAT(acl), static_cast<std::size_t>(ACL_NUM(acl))};
}

std::string get_role_name(Oid role) {
  return from_server_encoding(call([&] { return GetUserNameFromId(role, false); }));
}

std::string format_qualified_name(Oid schema, const char* name) {
  return from_server_encoding(
      call([&] { return quote_qualified_identifier(get_namespace_name(schema), name); }));
}

std::string format_qualified_name(Oid relation) {
  const char* const name = call([&] { return get_rel_name(relation); });
  return format_qualified_name(call([&] { return get_rel_namespace(relation); }), name);
}

std::string format_relation_name(Oid relation) {
  const std::string name = from_server_encoding(call([&] {
    return DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(relation)));
  }));
  return name.find('"') == std::string::npos ? '"' + name + '"' : name;
}

}  // namespace connotation::pg
