/* build_with_llvm.c - makes workload.h into a module, with LLVM's C API and an alloca for each
 * variable. */
#include <stdio.h>

#include <llvm-c/Core.h>

#include "build.h"

/* An open IF or WHILE. */
typedef struct {
    wl_kind kind;           /* WL_IF, WL_ELSE or WL_WHILE */
    LLVMBasicBlockRef next; /* where control goes once the current arm is closed */
    LLVMBasicBlockRef head; /* the loop's test */
} frame;

static LLVMContextRef context;
static LLVMBuilderRef builder;
static LLVMTypeRef i64;
static LLVMValueRef function, slot[WL_MAX_VARS];

static LLVMBasicBlockRef new_block(void)
{
    return LLVMCreateBasicBlockInContext(context, "");
}

/* Blocks join the function when entered, which keeps them in source order. */
static void enter(LLVMBasicBlockRef block)
{
    LLVMAppendExistingBasicBlock(function, block);
    LLVMPositionBuilderAtEnd(builder, block);
}

static LLVMValueRef load(int var)
{
    return LLVMBuildLoad2(builder, i64, slot[var], "");
}

static void branch(const wl_event *e, LLVMBasicBlockRef yes, LLVMBasicBlockRef no)
{
    LLVMValueRef a = load(e->a), b = load(e->b);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, a, b, ""), yes, no);
}

static void build_body(const wl_event *e, int variables)
{
    static const LLVMOpcode opcode[] = {LLVMAdd, LLVMSub, LLVMMul, LLVMXor, LLVMAnd};
    frame stack[WL_MAX_DEPTH + 1] = {{WL_WHILE, NULL, NULL}}, *top = stack; /* stack[0] is unused */

    enter(new_block());
    for (int v = 0; v < variables; v++)
        slot[v] = LLVMBuildAlloca(builder, i64, "");
    for (int v = 0; v < variables; v++)
        LLVMBuildStore(builder, LLVMGetParam(function, (unsigned)v), slot[v]);

    for (; e->kind != WL_RETURN; e++) {
        LLVMBasicBlockRef block;
        switch (e->kind) {
        case WL_ASSIGN: {
            LLVMValueRef a = load(e->a);
            LLVMValueRef b = e->imm ? LLVMConstInt(i64, e->imm, 0) : load(e->b);
            LLVMBuildStore(builder, LLVMBuildBinOp(builder, opcode[e->op], a, b, ""), slot[e->dst]);
            break;
        }
        case WL_IF:
            *++top = (frame){WL_IF, new_block(), NULL};
            block = new_block();
            branch(e, block, top->next);
            enter(block);
            break;
        case WL_ELSE:
            block = top->next;
            *top = (frame){WL_ELSE, new_block(), NULL};
            LLVMBuildBr(builder, top->next);
            enter(block);
            break;
        case WL_WHILE:
            *++top = (frame){WL_WHILE, new_block(), new_block()};
            LLVMBuildBr(builder, top->head);
            enter(top->head);
            block = new_block();
            branch(e, block, top->next);
            enter(block);
            break;
        case WL_BREAK: {
            const frame *loop = top;
            while (loop->kind != WL_WHILE)
                loop--;
            block = new_block();
            branch(e, loop->next, block);
            enter(block);
            break;
        }
        case WL_END:
            LLVMBuildBr(builder, top->kind == WL_WHILE ? top->head : top->next);
            enter(top->next);
            top--;
            break;
        }
    }

    LLVMValueRef result = load(0);
    for (int v = 1; v < variables; v++)
        result = LLVMBuildXor(builder, result, load(v), "");
    LLVMBuildRet(builder, result);
}

LLVMModuleRef build_with_llvm(wl_workload w, LLVMContextRef owner)
{
    context = owner;
    LLVMContextSetDiscardValueNames(context, 1);
    builder = LLVMCreateBuilderInContext(context);
    i64 = LLVMInt64TypeInContext(context);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("workload", context);
    LLVMTypeRef params[WL_MAX_VARS];
    for (uint32_t v = 0; v < w.variables; v++)
        params[v] = i64;
    LLVMTypeRef signature = LLVMFunctionType(i64, params, w.variables, 0);
    for (size_t f = 0; f < w.functions; f++) {
        char name[32];
        snprintf(name, sizeof name, "f%zu", f);
        function = LLVMAddFunction(module, name, signature);
        build_body(w.events + f * w.length, (int)w.variables);
    }
    LLVMDisposeBuilder(builder);
    return module;
}
