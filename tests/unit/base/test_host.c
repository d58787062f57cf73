#include "scratch.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "base/host.h"

static void test_an_arm_cpu_is_named_by_lscpu_or_by_its_numbers(void **state)
{
    assert_int_equal(setenv("PATH", *state, 1), 0);
    scratch_write("cpuinfo", "processor\t: 0\nBogoMIPS\t: 243.75\nCPU implementer\t: 0x41\n"
                             "CPU architecture: 8\nCPU variant\t: 0x3\nCPU part\t: 0xd0c\n");
    assert_string_equal(host_cpu_model("cpuinfo"), "ARM implementer 0x41, part 0xd0c");

    scratch_write("lscpu", "#!/bin/sh\necho 'Vendor ID:   ARM'\necho 'Model name:  -'\n");
    assert_int_equal(chmod("lscpu", 0755), 0);
    assert_string_equal(host_cpu_model("cpuinfo"), "ARM implementer 0x41, part 0xd0c");

    scratch_write("lscpu", "#!/bin/sh\necho 'Model name:  Neoverse-N1'\necho 'Model:  1'\n");
    assert_int_equal(chmod("lscpu", 0755), 0);
    assert_string_equal(host_cpu_model("cpuinfo"), "Neoverse-N1");

    scratch_write("cpuinfo", "model\t\t: 1\nmodel name\t: AMD EPYC\n");
    assert_string_equal(host_cpu_model("cpuinfo"), "AMD EPYC");
}

static void test_the_limit_on_files_is_lowered_as_well_as_raised(void **state)
{
    (void)state;
    static const int64_t limits[] = {200, 100, 250};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit;
        assert_int_equal(host_set_file_limit(limits[i]), limits[i]);
        assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
        assert_int_equal(limit.rlim_cur, limits[i]);
    }
    assert_in_range(host_raise_file_limit(), 250, 1 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_limit_on_files_is_lowered_as_well_as_raised),
        FOLDER_TEST(test_an_arm_cpu_is_named_by_lscpu_or_by_its_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
