#!/bin/sh
# Stands in for nvcc or ptxas, by the name that it is given. It notes its options in asked.txt.
output='' previous=''
for word; do
    [ "$previous" = -o ] && output=$word
    case $word in
    -DBROKEN) echo 'transpose.cu(7): error: expected a ";"' && exit 1 ;;
    -?*) printf '[%s]' "$word" >>asked.txt ;;
    esac
    previous=$word
done
echo >>asked.txt
case $0 in
*nvcc) cp examples/transpose.ptx "$output" ;;
*)
    echo cubin >"$output"
    echo "ptxas info    : Compiling entry function 'transpose_naive' for 'sm_80'"
    echo "ptxas info    : Potential Performance Loss: it is slow in the function 'transpose_naive'"
    echo 'ptxas info    : Used 41 registers'
    ;;
esac
