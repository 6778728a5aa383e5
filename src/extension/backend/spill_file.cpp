#include "extension/backend/spill_file.hpp"

#include <fcntl.h>

#include <cerrno>

#include <limits>
#include <optional>
#include <utility>

#include "extension/backend/training_gucs.hpp"
#include "extension/backend/transaction_end.hpp"
#include "extension/pg/error_boundary.hpp"

namespace connotation::backend {
namespace {

// A file is a sequence of blocks of about this size. Each is its 32-bit size, and then pages as
// strings.
constexpr std::size_t kSpillBlockBytes = 64 << 10;

std::optional<FileSet> set_to_clean_up;

// PostgreSQL's own sets are numbered below INT_MAX.
FileSet get_leader_file_set() {
  FileSet set{};
  pg::call([&] { FileSetInit(&set); });
  set.creator_pid = IsParallelWorker() ? MyProc->lockGroupLeader->pid : MyProcPid;
  set.number = std::numeric_limits<std::uint32_t>::max();
  return set;
}

struct SpillFileInfo {
  SpillFileInfo(std::uint64_t writer_pid, std::uint64_t number)
      : writer_pid(writer_pid),
        number(number),
        name("connotation." + std::to_string(writer_pid) + "." + std::to_string(number)) {}

  std::uint64_t writer_pid;
  std::uint64_t number;
  std::string name;
  FileSet set = get_leader_file_set();
  std::uint64_t bytes = 0;
};

void write_exactly(File file, std::string& bytes, std::uint64_t offset) {
  pg::call([&] {
    const int size = static_cast<int>(bytes.size());
    if (FileWrite(file, bytes.data(), size, static_cast<off_t>(offset), WAIT_EVENT_BUFFILE_WRITE) !=
        size) {
      errno = errno != 0 ? errno : ENOSPC;
      ereport(ERROR, errcode_for_file_access(),
              errmsg("could not write to temporary file \"%s\": %m", FilePathName(file)));
    }
  });
}

void read_exactly(File file, std::string& bytes, std::uint64_t offset) {
  pg::call([&] {
    const int size = static_cast<int>(bytes.size());
    errno = 0;
    if (FileRead(file, bytes.data(), size, static_cast<off_t>(offset), WAIT_EVENT_BUFFILE_READ) !=
        size) {
      errno = errno != 0 ? errno : EIO;
      ereport(ERROR, errcode_for_file_access(),
              errmsg("could not read from temporary file \"%s\": %m", FilePathName(file)));
    }
  });
}

// A PageSource.
class SpillFileReader {
 public:
  explicit SpillFileReader(SpillFileInfo info) : info_(std::move(info)) {}

  std::string_view operator()() {
    if (block_position_ == block_.size()) {
      read_block();
    }
    ByteReader reader(std::string_view(block_).substr(block_position_));
    const std::string_view page = reader.read_string();
    block_position_ = block_.size() - reader.rest().size();
    return page;
  }

 private:
  void read_block() {
    const File file = pg::call([&] {
      const File opened = FileSetOpen(&info_.set, info_.name.c_str(), O_RDONLY);
      if (opened <= 0) {
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open temporary file \"%s\": %m", info_.name.c_str()));
      }
      return opened;
    });
    block_.resize(sizeof(std::uint32_t));
    read_exactly(file, block_, offset_);
    offset_ += block_.size();
    block_.resize(load_fixed<std::uint32_t>(block_.data()));
    read_exactly(file, block_, offset_);
    offset_ += block_.size();
    block_position_ = 0;
    pg::call([&] { FileClose(file); });
  }

  SpillFileInfo info_;
  std::uint64_t offset_ = 0;
  std::string block_;
  std::size_t block_position_ = 0;
};

class SpillFile final : public SpilledRun {
 public:
  explicit SpillFile(SpillFileInfo info) : info_(std::move(info)) {}
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  ~SpillFile() override {
    if (is_owner_) {
      FileSetDelete(&info_.set, info_.name.c_str(), false);
    }
  }

  [[nodiscard]] std::uint64_t get_encoded_bytes() const override { return info_.bytes; }
  [[nodiscard]] EntryStreamPtr entries() const override {
    return read_pages(SpillFileReader(info_));
  }

  void write(EntryStream& entries) {
    const File file = pg::call([&] { return FileSetCreate(&info_.set, info_.name.c_str()); });
    std::string pages;
    const auto write_block = [&] {
      std::string block;
      write_fixed(block, static_cast<std::uint32_t>(pages.size()));
      write_exactly(file, block.append(pages), info_.bytes);
      info_.bytes += block.size();
      pages.clear();
    };
    write_pages(entries, [&](std::string_view page, std::uint64_t /*last_key*/) {
      if (pages.size() >= kSpillBlockBytes) {
        write_block();
      }
      write_string(pages, page);
    });
    write_block();
    pg::call([&] { FileClose(file); });
  }

  const SpillFileInfo& release() {
    is_owner_ = false;
    return info_;
  }

 private:
  SpillFileInfo info_;
  bool is_owner_ = true;
};

std::unique_ptr<SpilledRun> write_spill_file(EntryStream& entries) {
  static std::uint64_t file_count = 0;
  schedule_spill_cleanup();
  auto file = std::make_unique<SpillFile>(SpillFileInfo(MyProcPid, ++file_count));
  file->write(entries);
  return file;
}

}  // namespace

SpillPolicy make_spill_policy() { return {get_train_memory_bytes(), write_spill_file}; }

void transfer_spilled_run(std::unique_ptr<SpilledRun> run, std::string& out) {
  const SpillFileInfo& info = dynamic_cast<SpillFile&>(*run).release();
  write_varint(out, info.writer_pid);
  write_varint(out, info.number);
  write_varint(out, info.bytes);
}

std::unique_ptr<SpilledRun> receive_spilled_run(ByteReader& reader) {
  SpillFileInfo info{reader.read_varint(), reader.read_varint()};
  info.bytes = reader.read_varint();
  return std::make_unique<SpillFile>(std::move(info));
}

void schedule_spill_cleanup() {
  if (!IsParallelWorker()) {
    set_to_clean_up = get_leader_file_set();
  }
}

// The parallel workers have exited by the time of these events.
void register_spill_cleanup_callback() {
  RegisterXactCallback(
      [](XactEvent event, void* /*argument*/) {
        if (set_to_clean_up && has_transaction_ended(event)) {
          FileSetDeleteAll(&*set_to_clean_up);
          set_to_clean_up.reset();
        }
      },
      nullptr);
}

}  // namespace connotation::backend
