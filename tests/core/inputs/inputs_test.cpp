// Folders, lists and masks, as the reader delivers them.
#include "inputs/list_file.hpp"
#include "inputs/reader.hpp"
#include "support/support.hpp"

#include <engram/limits.hpp>

#include <fmt/format.h>

namespace engram::test {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

std::string pixel(int value) { return fmt::format("P5 2 1 255\n{:c}{:c}", value, 0); }

class Reading : public testing::Test {
 protected:
  static std::vector<host::Item> items(const Inputs& inputs, host::Split split = host::Split::train) {
    const host::Listing listing(inputs, split);
    const host::Loaders loaders;
    host::Reader reader(listing, loaders, nullptr);
    std::vector<host::Item> all;
    for (auto batch = reader.next(nullptr); !batch.empty(); batch = reader.next(nullptr)) {
      all.insert(all.end(), batch.begin(), batch.end());
    }
    return all;
  }

  // "name=label", or "name!" for an image that failed.
  Lines found(const std::string& input, bool by_file_name = false) const {
    Lines lines;
    for (const host::Item& item : items({.paths = {scratch / input}, .label_by_file_name = by_file_name})) {
      lines.push_back(item.source.name + (item.error.empty() ? "=" + item.source.label : "!"));
    }
    return lines;
  }

  // "path|label|response", with paths below the list's folder.
  Lines rows(const std::string& list) const {
    const auto below = [&](const std::string& path) {
      return path.substr(std::min(path.size(), (scratch / "").size()));
    };
    Lines lines;
    for (const host::ListRow& row : host::read_list(scratch.write("list.csv", list))) {
      lines.push_back(below(row.path) + "|" + row.label + "|" + below(row.response));
    }
    return lines;
  }

  void add_images(const Lines& names) const {
    for (const std::string& name : names) scratch.write(name, pixel(1));
  }
  void link(const std::string& name, const std::string& target) const { fs::create_symlink(target, scratch / name); }

  Scratch scratch;
};

TEST_F(Reading, ClutterIsPassedOverButDamageIsNot) {
  add_images({"in/José Díaz/1 a.pgm", "in/李/no-extension", "in/李/._1.pgm", "in/.cache/1.pgm", "in/__MACOSX/1.pgm",
              "in/out/1.pgm"});
  for (const char* name :
       {".DS_Store", "Thumbs.db", "README", "notes.txt", "out/.engram-output", "bad.JPG", "new.jxl"}) {
    scratch.write("in/"s + name, "P1 is the first person.\n");
  }
  scratch.write("in/cut", "P5 9 9 255\nabc");
  scratch.write("in/empty.nii.gz", "");
  link("in/gone.png", "nowhere");
  EXPECT_EQ(found("in"), (Lines{"bad.JPG!", "cut!", "empty.nii.gz!", "gone.png!", "new.jxl!",
                                "José Díaz/1 a.pgm=José Díaz", "李/no-extension=李"}));
}

TEST_F(Reading, LinksAreFollowedButGiveNoImageTwice) {
  add_images({"train/ana/1.pgm", "train/ben/1.pgm", "train/.store/1.pgm", "test/ana/2.pgm", "elsewhere/1.pgm"});
  link("train/ana/self", ".");
  link("train/ana/top", "../..");
  link("train/ana/friend", "../ben");
  link("train/ben/friend", "../ana");
  link("train/cleo", "../elsewhere");
  link("train/dev", ".store");
  link("train/knot", "knot");
  link("elsewhere/back", "../train");
  EXPECT_EQ(found("train"), (Lines{"ana/1.pgm=ana", "ben/1.pgm=ben", "cleo/1.pgm=cleo", "dev/1.pgm=dev"}));
}

TEST_F(Reading, AFlatFolderIsLabelledByFileName) {
  add_images({"staff/Ana Díaz.pgm", "staff/J. Smith.pgm", "staff/subject01.happy"});
  EXPECT_EQ(found("staff", true),
            (Lines{"Ana Díaz.pgm=Ana Díaz", "J. Smith.pgm=J. Smith", "subject01.happy=subject01"}));
  EXPECT_EQ(found("staff/.").at(0), "Ana Díaz.pgm=staff");
}

TEST_F(Reading, ListsInTheFormsThatPeopleSave) {
  add_images({"a/1.pgm", "a/2,3.pgm"});
  const std::u16string wide = u"\uFEFFfile\tclass\r\na/1.pgm\tJosé\r\na/2,3.pgm\t7\r\n";
  for (const std::string& list :
       Lines{"a/1.pgm;José\na/2,3.pgm;7",
             "a/1.pgm José\ra/2,3.pgm 7\r",
             "\xEF\xBB\xBFpath,label\r\na\\1.pgm, José \r\n\"a/2,3.pgm\",\"7\"\r\n,\r\n",
             "sep=;\nOur photos\n\nPerson;Notes;File name\nJosé;\"two\nlines\";a/1.pgm\n7;;a/2,3.pgm\n",
             ";Bild;Klasse\n0;a/1.pgm;José\n1;a/2,3.pgm;7\n",
             "# made by hand\nJosé|a/1.pgm\n#ben|a/9.pgm\n7|" + scratch / "a/2,3.pgm",
             "path;label\na/1.pgm;José\npath;label\na/2,3.pgm;7\n",
             {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}}) {
    EXPECT_EQ(rows(list), (Lines{"a/1.pgm|José|", "a/2,3.pgm|7|"})) << list;
  }
  EXPECT_EQ(rows("a/2,3.pgm\n"), Lines{"a/2,3.pgm||"});
  EXPECT_EQ(rows("a/1.pgm;Smith, J, Jr\n"), Lines{"a/1.pgm|Smith, J, Jr|"});
  EXPECT_EQ(rows("gone.pgm,x\na/1.pgm,y\n"), (Lines{"gone.pgm|x|", "a/1.pgm|y|"})) << "a missing file is no header";
}

TEST_F(Reading, AListFindsNamesInAnotherCaseOrUnicodeForm) {
  add_images({"Jose\u0301/IMG.PGM", "twins/a.pgm", "twins/A.pgm"});
  for (const std::string path : {"Jos\u00E9/IMG.PGM", "JOS\u00C9\\img.pgm"}) {
    EXPECT_EQ(rows("file,label\n" + path + ",x\n"), Lines{"Jose\u0301/IMG.PGM|x|"}) << path;
  }
  EXPECT_EQ(rows("twins/a.pgm\nTwins/A.pgm\ntwins/a.PGM\n"),
            (Lines{"twins/a.pgm||", "twins/A.pgm||", "twins/a.PGM||"}));
}

TEST_F(Reading, AFaultyListNamesItsRow) {
  add_images({"1.pgm"});
  for (const auto& [list, reason] : std::vector<std::pair<std::string, std::string>>{
           {"1.pgm,a\n1.pgm,\"b\n1.pgm,c\n", "row 2: a quote is not closed"},
           {"path,label\n1.pgm,Smith, J\n", "row 2: it has 3 cells"},
           {"1.pgm,a\n,b\n", "row 2: there is no path"},
           {"1.pgm,a\n1.pgm,Jos\xE9\n", "line 2 is not UTF-8"},
           {"path,age,town\n1.pgm,3,Rome\n", "which column holds the labels"},
           {"PK\3\4", "Save it as CSV"},
           {std::string(limits::list_rows + 2, '\n'), "limit"}}) {
    EXPECT_TRUE(contains(error_of([&, &text = list] { rows(text); }), reason));
  }
}

TEST_F(Reading, AGapInAListsLabelsMakesNoClass) {
  add_images({"photos/1.pgm", "photos/2.pgm", "ana/3.pgm"});
  const std::string list = scratch.write("list.csv", "photos/1.pgm,ana\nphotos/2.pgm,\nana/3.pgm,\n");
  EXPECT_EQ(found("list.csv"), (Lines{"1.pgm=ana", "2.pgm!", "3.pgm=ana"}));
  EXPECT_EQ(items({{list}}, host::Split::all).at(1).error, "");
}

TEST_F(Reading, ATextFileIsAListIfItNamesFiles) {
  add_images({"s1/1.pgm"});
  scratch.write("at.txt", "s1/1.pgm;0\n");
  scratch.write("glyph.txt", "#.\n.#\n");
  EXPECT_EQ(found("at.txt"), Lines{"1.pgm=0"});
  EXPECT_EQ(found("glyph.txt", true), Lines{"glyph.txt=glyph"});
}

TEST_F(Reading, ListsPairKeysWithResponses) {
  add_images({"k.pgm", "r.pgm"});
  EXPECT_EQ(rows("k.pgm,r.pgm\n"), Lines{"k.pgm||r.pgm"});
  EXPECT_EQ(rows("response,label,key\nr.pgm,x,k.pgm\n"), Lines{"k.pgm|x|r.pgm"});
  EXPECT_EQ(rows("key,response\nk.pgm,gone.pgm\n"), Lines{"k.pgm||gone.pgm"});
  EXPECT_EQ(rows("path,label,thumbnail\nk.pgm,x,r.pgm\n"), Lines{"k.pgm|x|"});
}

TEST_F(Reading, StacksArePairedSliceBySlice) {
  scratch.write("keys.pgm", pixel(1) + pixel(2));
  scratch.write("responses.pgm", pixel(11) + pixel(12));
  const Inputs inputs{.paths = {scratch.write("list.csv", "keys.pgm,responses.pgm\n")},
                      .mask = scratch.write("masks.pgm", pixel(0) + pixel(1))};
  const std::vector pairs = items(inputs);
  ASSERT_EQ(pairs.size(), 2);
  for (const int i : {0, 1}) {
    EXPECT_EQ(pairs[i].samples.at(0).find("response").number(), 11 + i);
    EXPECT_EQ(static_cast<bool>(pairs[i].samples.at(0).find("mask")), i == 1);
  }
  scratch.write("responses.pgm", pixel(11) + pixel(12) + pixel(13));
  EXPECT_TRUE(contains(items(inputs).at(0).error, "it holds 3 images and the input holds 2"));
}

TEST_F(Reading, AFolderOfMasksIsMatchedByPath) {
  add_images({"in/a/1.pgm", "in/b/1.pgm", "in/b/2.pgm", "masks/a/1_mask.pnm"});
  scratch.write("masks/b/1.pgm", pixel(0));
  const std::vector masked = items({.paths = {scratch / "in"}, .mask = scratch / "masks"});
  ASSERT_EQ(masked.size(), 3);
  EXPECT_EQ(masked[0].samples.at(0).find("mask").number(), 255);
  EXPECT_FALSE(masked[1].samples.at(0).find("mask"));
  EXPECT_TRUE(contains(masked[2].error, "no mask for this image"));
}

}  // namespace
}  // namespace engram::test
