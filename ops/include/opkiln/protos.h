// Lets several libraries in one process hold the same .proto file. Protocol Buffers has one pool of
// descriptors, and aborts on a second file or message of one name. So before a library's files are
// added, this looks for such names, and if there are any moves all its files into another package.
// Generated code finds its messages by position, and the wire format holds no names.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/generated_message_reflection.h"

#define OPKILN_PROTO_TABLE(name) extern const ::google::protobuf::internal::DescriptorTable name;

// Generated code adds its files at priority 102, or with none.
#define OPKILN_PROTO_TABLES(...)                                        \
  __attribute__((constructor(101))) static void opkiln_check_protos() { \
    ::opkiln::protos::make_room({__VA_ARGS__});                         \
  }

namespace opkiln {
namespace protos {
namespace {

namespace pb = ::google::protobuf;
using Table = pb::internal::DescriptorTable;

// Releases differ in whether a table holds the flag or points to it.
inline bool is_set(bool flag) { return flag; }
inline bool is_set(const bool *flag) { return *flag; }

// The names that one library's files take.
struct Names {
  std::vector<std::string> files;
  std::vector<std::string> symbols;  // at the top level, as ".package.Message"

  template <class List>
  void add(const pb::FileDescriptorProto &file, const List &list) {
    for (const auto &item : list)
      symbols.push_back((file.package().empty() ? "." : "." + file.package() + ".") + item.name());
  }

  // The first that the process already has once `package` is put before it, or "".
  std::string taken(const std::string &package) const {
    const pb::DescriptorPool *pool = pb::DescriptorPool::generated_pool();
    for (const std::string &file : files)
      if (pool->FindFileByName(package.empty() ? file : package + "/" + file)) return file;
    for (const std::string &symbol : symbols)
      if (pool->FindFileContainingSymbol(package.empty() ? symbol.substr(1) : package + symbol))
        return symbol.substr(1);
    return "";
  }
};

// A field's number is in the wire format, so an extension of a message that is not the library's
// own cannot move. Nor can a constructor make the load fail: Protocol Buffers is about to abort.
inline void explain_second_extension(const pb::FieldDescriptorProto &field) {
  const pb::DescriptorPool *pool = pb::DescriptorPool::generated_pool();
  const std::string name = field.extendee().substr(1);
  const pb::Descriptor *message = pool->FindMessageTypeByName(name);
  if (!message || !pool->FindExtensionByNumber(message, field.number())) return;
  std::fprintf(stderr,
               "opkiln: error: this library and an earlier one both extend %s with field %d (%s), "
               "which Protocol Buffers allows once in a process\n"
               "fix: Build their ops as one library, or load them in separate processes.\n",
               name.c_str(), field.number(), field.name().c_str());
}

struct Mover {
  const Names &names;
  std::string package;

  void move_type(std::string *type) const {
    for (const std::string &symbol : names.symbols) {
      if ((*type + ".").compare(0, symbol.size() + 1, symbol + ".") != 0) continue;
      type->insert(0, "." + package);
      return;
    }
  }

  void move_file(std::string *name) const {
    for (const std::string &file : names.files) {
      if (*name != file) continue;
      name->insert(0, package + "/");
      return;
    }
  }

  void move(pb::FieldDescriptorProto &field) const {
    if (field.has_type_name()) move_type(field.mutable_type_name());
    if (!field.has_extendee()) return;
    move_type(field.mutable_extendee());
    explain_second_extension(field);
  }

  void move(pb::DescriptorProto &message) const {
    for (auto &field : *message.mutable_field()) move(field);
    for (auto &field : *message.mutable_extension()) move(field);
    for (auto &nested : *message.mutable_nested_type()) move(nested);
  }

  void move(pb::FileDescriptorProto &file) const {
    move_file(file.mutable_name());
    file.set_package(file.package().empty() ? package : package + "." + file.package());
    for (auto &name : *file.mutable_dependency()) move_file(&name);
    for (auto &message : *file.mutable_message_type()) move(message);
    for (auto &field : *file.mutable_extension()) move(field);
    for (auto &service : *file.mutable_service()) {
      for (auto &method : *service.mutable_method()) {
        move_type(method.mutable_input_type());
        move_type(method.mutable_output_type());
      }
    }
  }
};

// The loader makes a table read-only once it has relocated it.
inline Table *unlock(const Table *table) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(table);
  const std::uintptr_t page = address - address % sysconf(_SC_PAGESIZE);
  if (mprotect(reinterpret_cast<void *>(page), address + sizeof *table - page,
               PROT_READ | PROT_WRITE) != 0)
    std::perror("opkiln: cannot rename this library's .proto files");
  Table *writable = const_cast<Table *>(table);
  __asm__("" : "+r"(writable));  // or the compiler may drop the writes to a constant
  return writable;
}

inline void rewrite(Table *table, const pb::FileDescriptorProto &file) {
  const std::string *bytes = new std::string(file.SerializeAsString());  // the pool keeps both
  table->filename = (new std::string(file.name()))->c_str();
  table->descriptor = bytes->data();
  table->size = static_cast<int>(bytes->size());
}

inline void make_room(std::initializer_list<const Table *> all) {
  std::vector<const Table *> tables;
  // With RTLD_GLOBAL, a table may be that of an earlier library.
  for (const Table *table : all)
    if (!is_set(table->is_initialized)) tables.push_back(table);
  std::vector<pb::FileDescriptorProto> files(tables.size());
  Names names;
  for (size_t i = 0; i < tables.size(); i++) {
    pb::FileDescriptorProto &file = files[i];
    if (!file.ParseFromArray(tables[i]->descriptor, tables[i]->size)) return;
    names.files.push_back(file.name());
    names.add(file, file.message_type());
    names.add(file, file.enum_type());
    names.add(file, file.extension());
    names.add(file, file.service());
  }
  const std::string taken = names.taken("");
  if (taken.empty()) return;
  Mover mover{names, "copy2"};
  for (int number = 3; !names.taken(mover.package).empty(); number++)
    mover.package = "copy" + std::to_string(number);
  for (size_t i = 0; i < tables.size(); i++) {
    mover.move(files[i]);
    rewrite(unlock(tables[i]), files[i]);
  }
  std::fprintf(stderr,
               "opkiln: another library has loaded %s, so the full names of this one's messages "
               "start with \"%s.\"\n",
               taken.c_str(), mover.package.c_str());
}

}  // namespace
}  // namespace protos
}  // namespace opkiln
