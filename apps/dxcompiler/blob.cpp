#include "dxcompiler/blob.h"

#include "base/unicode.h"

namespace sheen::com {
namespace {

template <class Interface>
class Blob : public Object<Interface> {
 public:
  Blob(std::string_view bytes, std::optional<CodePage> encoding, std::shared_ptr<const void> keeper)
      : bytes_(bytes), encoding_(encoding), keeper_(std::move(keeper)) {}

  // Some callers read messages as a C string without asking for their size.
  void* COM_CALL GetBufferPointer() final { return bytes_.empty() ? &terminator_ : static_cast<void*>(data()); }
  size_t COM_CALL GetBufferSize() final { return bytes_.size(); }
  HResult COM_CALL GetEncoding(Bool* is_known, CodePage* encoding) final {
    if (!is_known) return kNullPointer;
    *is_known = encoding_.has_value();
    return give(encoding, encoding_.value_or(CodePage::Unknown));
  }

 private:
  char* data() const { return const_cast<char*>(bytes_.data()); }

  std::string_view bytes_;
  std::optional<CodePage> encoding_;
  std::shared_ptr<const void> keeper_;
  wchar_t terminator_ = 0;
};

template <class Interface, class Character>
class StringBlob final : public Blob<Interface> {
 public:
  using Blob<Interface>::Blob;

  const Character* COM_CALL GetStringPointer() override { return static_cast<Character*>(this->GetBufferPointer()); }
  size_t COM_CALL GetStringLength() override {
    return this->GetBufferSize() == 0 ? 0 : this->GetBufferSize() / sizeof(Character) - 1;
  }
};

// A string that is only its terminator has no size.
template <class Interface, class Character>
BlobRef text_blob(std::string_view bytes, CodePage encoding, std::shared_ptr<const void> keeper) {
  const std::string terminator(sizeof(Character), 0);
  if (bytes == terminator) bytes = {};
  if (bytes.empty() || (bytes.size() % sizeof(Character) == 0 && bytes.ends_with(terminator)))
    return make<StringBlob<Interface, Character>>(bytes, encoding, std::move(keeper));
  return make<Blob<IDxcBlobEncoding>>(bytes, encoding, std::move(keeper));
}

}  // namespace

std::string_view bytes_of(IDxcBlob* blob) { return bytes_of({blob->GetBufferPointer(), blob->GetBufferSize()}); }

std::string_view bytes_of(const DxcBuffer& buffer) {
  return buffer.data ? std::string_view(static_cast<const char*>(buffer.data), buffer.size) : "";
}

CodePage encoding_of(IDxcBlob* blob) {
  const BlobRef text = query<IDxcBlobEncoding>(blob);
  alignas(int) Bool is_known[sizeof(int)]{};  // A caller's own blob may write a BOOL of either width.
  CodePage encoding = CodePage::Unknown;
  if (!text || failed(text->GetEncoding(is_known, &encoding))) return CodePage::Unknown;
  return is_known[0] ? encoding : CodePage::Unknown;
}

BlobRef viewing_blob(std::string_view bytes, std::optional<CodePage> encoding, std::shared_ptr<const void> keeper) {
  if (const std::optional<Encoding> mark = marked_encoding(bytes); mark && encoding && encoding != CodePage::Unknown)
    bytes.remove_prefix(byte_order_mark(*mark).size());
  if (encoding == CodePage::Utf8) return text_blob<IDxcBlobUtf8, char>(bytes, *encoding, std::move(keeper));
  if (encoding == CodePage::Wide) return text_blob<IDxcBlobWide, wchar_t>(bytes, *encoding, std::move(keeper));
  return make<Blob<IDxcBlobEncoding>>(bytes, encoding, std::move(keeper));
}

BlobRef owning_blob(std::string bytes, std::optional<CodePage> encoding) {
  const auto kept = std::make_shared<std::string>(std::move(bytes));
  return viewing_blob(*kept, encoding, kept);
}

BlobRef part_of(IDxcBlob* whole, std::string_view bytes) {
  return viewing_blob(bytes, {}, std::make_shared<Ref<IDxcBlob>>(whole));
}

Ref<IDxcBlobUtf8> utf8_blob(std::string text) {
  return query<IDxcBlobUtf8>(owning_blob(std::move(text += '\0'), CodePage::Utf8).get());
}

Ref<IDxcBlobWide> wide_blob(std::string_view utf8) {
  return query<IDxcBlobWide>(owning_blob(encode(utf8, kWideEncoding).append(sizeof(wchar_t), 0), CodePage::Wide).get());
}

}  // namespace sheen::com
